import { join } from "node:path";
import { ensurePrograms } from "../../sandbox/programs";

/** Installs the sandbox's programs before any of the engine's tests starts. */
export async function setup() {
  await ensurePrograms(join(__dirname, "../.."));
}
