/** `doctor`: checks the real thing, and changes nothing. */
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { type Command, InvalidArgumentError } from "commander";
import { CannotRun, finish } from "../exit";
import { ensurePackages } from "../optional-packages";
import { selectStack, type StackOptions, withStackOptions } from "../options";
import { step } from "../report/progress";
import { explain, renderExplanation, textToExplain } from "./explain";

interface DoctorOptions extends StackOptions {
  readonly explain?: string | true;
  readonly cluster?: readonly string[];
  readonly exchange?: boolean;
  readonly kubeconfig?: string;
  readonly timeout: number;
}

const DEFAULT_TIMEOUT_SECONDS = 60;
const MAX_TIMEOUT_SECONDS = 3600;
const load = createRequire(__filename);

export function define(command: Command): void {
  withStackOptions(command)
    .option(
      "--explain [text-or-file]",
      "explain an error or a log, by default from standard input; needs no login",
    )
    .option("--cluster <name...>", "run the per-cluster checks only for these clusters")
    .option("--exchange", "also request tokens from the hosted clusters, and exchange them with Entra")
    .option(
      "--kubeconfig <file>",
      "the management cluster's kubeconfig, instead of the stack's or your default one",
    )
    .option(
      "--timeout <seconds>",
      "the time limit for each call, including retries",
      seconds,
      DEFAULT_TIMEOUT_SECONDS,
    )
    .action(doctor);
}

function seconds(text: string): number {
  const value = Number(text);
  if (value >= 1 && value <= MAX_TIMEOUT_SECONDS) return value;
  throw new InvalidArgumentError(`Give a number of seconds from 1 to ${MAX_TIMEOUT_SECONDS}.`);
}

async function doctor(options: DoctorOptions): Promise<void> {
  const { json, kubeconfig, cluster: clusters, exchange } = options;
  if (options.explain !== undefined)
    return finish(explain(await textToExplain(options.explain)), json, renderExplanation);
  const stack = selectStack(options);
  if (kubeconfig !== undefined && !existsSync(kubeconfig))
    throw new CannotRun(`there is no file ${kubeconfig}`, "--kubeconfig");
  // Loaded late, so that --explain needs neither SDK.
  ensurePackages("doctor");
  const { liveSystems } = load("./systems") as typeof import("./systems");
  const { examine } = load("./examine") as typeof import("./examine");
  const { renderExamination } = load("./report") as typeof import("./report");
  const systems = liveSystems({ kubeconfig, limitMs: options.timeout * 1000 });
  const examination = await step(`Examine stack ${stack.name}`, () =>
    examine(stack, systems, { fullName: options.stack?.[0], clusters, exchange }),
  );
  finish(examination, json, renderExamination);
}
