import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { listen, LOOPBACK } from "../../sandbox/processes";
import { downloadReference, referenceFiles } from "../../scripts/reference";
import { folderWith } from "../cli/support";
import { needsReferenceData, referenceJson, referenceText } from "../support/reference";

const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");
const entry = (path: string, text: string) => ({
  repository: "o/r",
  commit: "c0",
  path,
  sha256: sha256(text),
});
const FILES = { "crds/a.yaml": entry("x/a.yaml", "a"), "b.yaml": entry("b.yaml", "b") };

/** A stand-in for the server of a repository's raw files. */
async function serving(contents: Record<string, string>) {
  const asked: string[] = [];
  const { port, close } = await listen(
    createServer(({ url }, response) => {
      asked.push(url!);
      const content = contents[url!.replace("/o/r/c0/", "")];
      response.writeHead(content === undefined ? 404 : 200).end(content);
    }),
  );
  onTestFinished(close);
  return { origin: `http://${LOOPBACK}:${port}`, asked, close };
}

it("downloads by commit what is absent or has changed, and nothing else", async () => {
  const { origin, asked } = await serving({ "x/a.yaml": "a", "b.yaml": "b" });
  const folder = folderWith({ "b.yaml": "edited" });
  await downloadReference(FILES, origin, folder);
  await downloadReference(FILES, origin, folder);
  expect(Object.keys(FILES).map((name) => readFileSync(join(folder, name), "utf8"))).toEqual(["a", "b"]);
  expect(asked.sort()).toEqual(["/o/r/c0/b.yaml", "/o/r/c0/x/a.yaml"]);
});

it.for([
  ["has another checksum", { "b.yaml": "altered" }, /b\.yaml has the checksum \w{64}, but .* expects/],
  ["is not found", {}, /Could not download .*b\.yaml: the server answered 404/],
] as const)("writes nothing when one file %s", async ([, contents, error]) => {
  const { origin } = await serving({ "x/a.yaml": "a", ...contents });
  const folder = join(folderWith({}), "reference");
  await expect(downloadReference(FILES, origin, folder)).rejects.toThrow(error);
  expect(readdirSync(join(folder, ".."))).not.toContain("reference");
});

it("says why the server could not be reached", async () => {
  const { origin, close } = await serving({});
  await close();
  await expect(downloadReference(FILES, origin, folderWith({}))).rejects.toThrow(/ECONNREFUSED.*network/);
});

it("keeps the named roles of Azure's dump, and refuses a name that it lacks", async () => {
  const permissions = { actions: ["*/read"], notActions: [], dataActions: [], notDataActions: [] };
  const dump = JSON.stringify([
    { roleName: "Owner", name: "id-1", permissions: [] },
    { roleName: "Reader", name: "id-2", permissions: [{ ...permissions, condition: null }] },
  ]);
  const [{ origin }, folder] = [await serving({ dump }), folderWith({})];
  const keep = (role: string) =>
    downloadReference({ "roles.json": { ...entry("dump", dump), roles: [role] } }, origin, folder);
  await keep("Reader");
  expect(JSON.parse(readFileSync(join(folder, "roles.json"), "utf8"))).toEqual([
    { name: "Reader", id: "id-2", permissions: [permissions] },
  ]);
  await expect(keep("Writer")).rejects.toThrow('no role "Writer"');
});

it("pins each file to a whole commit ID", () => {
  for (const { commit } of Object.values(referenceFiles())) expect(commit).toMatch(/^[0-9a-f]{40}$/);
});

it("lists the reference data that the tests are using", (context) => {
  needsReferenceData(context);
  for (const [name, { roles, sha256: expected }] of Object.entries(referenceFiles())) {
    if (roles)
      expect(roles).toEqual(expect.arrayContaining(referenceJson(name).map((role: any) => role.name)));
    else expect(sha256(referenceText(name)), name).toBe(expected);
  }
});
