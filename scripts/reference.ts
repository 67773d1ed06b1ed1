/** `npm run reference`: downloads upstream's public files, which some tests compare with, by commit and checksum. */
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export interface ReferenceFile {
  readonly repository: string;
  readonly commit: string;
  readonly path: string;
  /** Of the file as the repository has it. */
  readonly sha256: string;
  /** For a dump of Azure's role definitions: the roles to keep. */
  readonly roles?: readonly string[];
}

interface RoleDefinition {
  readonly roleName: string;
  readonly name: string;
  readonly permissions: readonly Readonly<Record<string, unknown>>[];
}

const ORIGIN = "https://raw.githubusercontent.com";
const TIMEOUT_MS = 60_000;

const checksumOf = (content: Buffer): string => createHash("sha256").update(content).digest("hex");

/** By their paths in the folder of reference data. */
export function referenceFiles(): Record<string, ReferenceFile> {
  return JSON.parse(readFileSync(join(__dirname, "reference-files.json"), "utf8"));
}

/** Writes nothing unless every file has arrived with its checksum, so that no test finds half of the data. */
export async function downloadReference(
  files: Readonly<Record<string, ReferenceFile>>,
  origin: string,
  folder: string,
): Promise<void> {
  const needed = Object.entries(files)
    .map(([name, file]) => ({ target: join(folder, name), file }))
    .filter(({ target, file }) => !existsSync(target) || checksumOf(readFileSync(target)) !== file.sha256);
  const downloads = needed.map(async ({ target, file }) => ({
    target,
    content: await download(file, origin),
  }));
  for (const { target, content } of await Promise.all(downloads)) {
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, content);
  }
}

async function download(file: ReferenceFile, origin: string): Promise<Buffer | string> {
  const url = [origin, file.repository, file.commit, file.path].join("/");
  const content = await contentAt(url).catch((error: Error) => {
    const cause = error.cause instanceof Error ? error.cause.message : error.message;
    throw new Error(`Could not download ${url}: ${cause}. Check the network, and run the command again.`);
  });
  if (checksumOf(content) !== file.sha256) {
    throw new Error(
      `${url} has the checksum ${checksumOf(content)}, but scripts/reference-files.json expects ${file.sha256}. ` +
        "Correct that entry if you changed its commit; otherwise something altered the download.",
    );
  }
  return file.roles ? JSON.stringify(rolesIn(JSON.parse(content.toString()), file.roles), null, 1) : content;
}

async function contentAt(url: string): Promise<Buffer> {
  const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}

function rolesIn(definitions: readonly RoleDefinition[], names: readonly string[]): object[] {
  return names.map((name) => {
    const role = definitions.find(({ roleName }) => roleName === name);
    if (!role) throw new Error(`Azure has no role "${name}". Correct scripts/reference-files.json.`);
    const permissions = role.permissions.map(({ actions, notActions, dataActions, notDataActions }) => ({
      actions,
      notActions,
      dataActions,
      notDataActions,
    }));
    return { name, id: role.name, permissions };
  });
}

if (require.main === module) {
  downloadReference(referenceFiles(), ORIGIN, join(__dirname, "..", ".reference")).then(
    () => console.log("The reference data is in .reference/."),
    (error: Error) => {
      console.error(`error: ${error.message}`);
      process.exitCode = 1;
    },
  );
}
