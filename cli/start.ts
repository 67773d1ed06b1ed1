/** `npm start`: `plan`, then `rehearse` where the sandbox's programs can be had. Options go to both. */
import { spawnSync } from "node:child_process";
import { ensurePrograms, MissingPrograms, missingPrograms } from "../sandbox/programs";
import { EXIT, reportFailure } from "./exit";
import { step } from "./report/progress";
import { item, MARKS, section } from "./report/text";
import { findProject } from "./stack/project";

function run(command: string): number {
  const args = [...process.execArgv, require.resolve("./main"), command, ...process.argv.slice(2)];
  return spawnSync(process.execPath, args, { stdio: "inherit" }).status ?? EXIT.couldNotRun;
}

async function start(): Promise<number> {
  const planned = run("plan");
  if (planned !== EXIT.ok) return planned;
  console.log();
  const { dir } = findProject();
  const missing = missingPrograms(dir);
  try {
    if (missing.length > 0) await step(`Install ${missing.join(", ")}`, () => ensurePrograms(dir));
  } catch (error) {
    if (!(error instanceof MissingPrograms)) throw error;
    const what = "The rehearsal, which deploys and destroys this stack with the real Pulumi engine.";
    console.log(section("Left out", item(MARKS.skipped, what, error.message, "Then: npm run rehearse")));
    return EXIT.ok;
  }
  return run("rehearse");
}

void start()
  .catch((error: unknown) => reportFailure(error, false))
  .then((code) => (process.exitCode = code));
