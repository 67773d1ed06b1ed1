import { RunError } from "@pulumi/pulumi";
import { formatProblems, type Problem } from "../../model/schema/problem";

/** Settings that cannot work. Pulumi prints a `RunError` without a stack trace. */
export class SettingsError extends RunError {
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[]) {
    const count = problems.length === 1 ? "1 problem" : `${problems.length} problems`;
    super(`${count} with the settings:\n${formatProblems(problems)}`);
    this.problems = problems;
    // Pulumi still colours the trace for its telemetry, and Node 20 spends half a minute on the SDK's own frames.
    this.stack = this.message;
  }
}

export function refuse(problems: readonly Problem[]): void {
  if (problems.length > 0) throw new SettingsError(problems);
}
