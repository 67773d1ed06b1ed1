import { join } from "node:path";
import { expect, test } from "vitest";
import { TYPES } from "../../sandbox/azure";
import { SUBSCRIPTION } from "../support/azure";
import { errorsOf, ROOT, stepsOf, useDeployment } from "../support/sandbox";

const d = useDeployment({ project: join(ROOT, "test/fixtures/vaults") });
const VAULT = "Microsoft.KeyVault/vaults";

async function run(command: "up" | "destroy", settings: object, ...flags: string[]) {
  await d.stack.configure({ config: { "vaults:settings": JSON.stringify(settings) }, secretKeys: [] });
  const result = await d.stack[command](...flags);
  expect(result.ok, errorsOf(result) || result.output).toBe(true);
  return result;
}
const refs = async (): Promise<any[]> => JSON.parse(await d.stack.manage("stack", "output", "--json")).refs;

test("after the old API versions retire, vaults of 0.1.0 are kept, refreshed, retagged, rotated and destroyed", async () => {
  const { azure } = d.sandbox;
  azure.seed(`${SUBSCRIPTION}/resourceGroups/users`);
  const first = { generation: 1, tags: { team: "platform" } };
  await run("up", { ...first, released: true }, "--skip-preview");
  const before = await refs();

  // Someone gives a key a new version, which an upgrade must not make the active one.
  const [key] = d.inAzure(TYPES.key);
  azure.seed(key.id, { ...key, properties: { ...key.properties, keyUriWithVersion: "a newer version" } });
  const stored = [...d.inAzure(VAULT), ...d.inAzure(TYPES.key)];
  azure.oldVaultApisRetired = true;
  const upgrade = await run("up", first);
  expect(stepsOf(upgrade).filter((step) => !step.startsWith("create Deployment"))).toEqual([]);
  expect([...d.inAzure(VAULT), ...d.inAzure(TYPES.key)]).toEqual(stored);
  expect(await refs()).toEqual(before);
  azure.seed(key.id, key);

  const second = { generation: 2, tags: { team: "[payments]" }, unprotected: true };
  await run("up", second, "--refresh");
  expect(d.inAzure(VAULT).map(({ tags }) => tags)).toEqual(Array(5).fill(second.tags));
  const created = d.inAzure(TYPES.key).filter(({ name }) => name === "etcd-2");
  expect(created.map(({ tags }) => tags)).toEqual(Array(5).fill(second.tags));
  const rotated = await refs();
  expect(rotated.map(({ keyUrl }) => keyUrl).sort()).toEqual(
    created.map(({ properties }) => properties.keyUriWithVersion).sort(),
  );
  expect(rotated.slice(0, 4).map((ref) => ref.previousKeyUrl)).toEqual(before.map((ref) => ref.keyUrl));
  expect(azure.writes.filter(({ method }) => method === "DELETE")).toEqual([]);

  await run("up", second, "--refresh", "--skip-preview", "--expect-no-changes");
  await run("destroy", second, "--skip-preview");
  expect(azure.list().map(({ name }) => name)).toEqual(["users"]);
});
