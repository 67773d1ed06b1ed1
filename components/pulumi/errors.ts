import { log, type Resource, RunError } from "@pulumi/pulumi";
import { formatProblems, type Problem } from "../../model/schema/problem";
import { redact, redactProblem } from "../../model/schema/secrets";

/** Settings that cannot work. Pulumi prints a `RunError` without its stack trace. */
export class SettingsError extends RunError {
  /** Every problem, each with its setting's path. */
  readonly problems: readonly Problem[];

  /** @param origin An error from the call that passed the settings. It gives a later error the caller's stack. */
  constructor(problems: readonly Problem[], origin?: Error) {
    const count = problems.length === 1 ? "1 problem" : `${problems.length} problems`;
    const redacted = problems.map(redactProblem);
    super(`${count} with the settings:\n${formatProblems(redacted)}`);
    this.problems = redacted;
    // Pulumi colours the trace for its telemetry, and Node 20 spends half a minute on the SDK's own frames.
    const frames = ((origin ?? this).stack ?? "")
      .split("\n")
      .filter((line) => /^ +at /.test(line) && !/@pulumi[\\/]|node:/.test(line));
    this.stack = [this.message, ...frames].join("\n");
  }
}

/** Throws if any problem is more than a warning, and otherwise logs them. */
export function refuse(problems: readonly Problem[], origin?: Error): void {
  const errors = problems.filter(({ isWarning }) => !isWarning);
  if (errors.length > 0) throw new SettingsError(errors, origin);
  for (const { path, message } of problems) warn(`${path}: ${message}`);
}

/** Every warning goes through here, so that none holds a secret. */
export function warn(message: string, resource?: Resource): void {
  void log.warn(redact(message), resource);
}

export function refuseIf(isWrong: unknown, path: string, message: string): void {
  if (isWrong) throw new SettingsError([{ path, message }]);
}
