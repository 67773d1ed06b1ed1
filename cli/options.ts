/** The options that every command takes. */
import { existsSync } from "node:fs";
import { basename, extname } from "node:path";
import type { Command } from "commander";
import { CannotRun } from "./exit";
import { findProject, type Project, projectBeside, stackFileOf } from "./stack/project";
import { readStack, type Stack } from "./stack/stack";

export const DEFAULT_STACK = "dev";

export interface StackOptions {
  readonly stack?: readonly string[];
  readonly config?: readonly string[];
  readonly json?: boolean;
}

export function withStackOptions(command: Command): Command {
  return command
    .option("-s, --stack <name...>", `the stack, read from Pulumi.NAME.yaml (default: ${DEFAULT_STACK})`)
    .option("-c, --config <file...>", "a stack config file, in place of --stack")
    .option("--json", "print the result as JSON");
}

/** The stacks that the options name, in the project around the current directory. */
export function selectStacks(options: StackOptions, project: Project = findProject()): Stack[] {
  const { config = [], stack = config.length > 0 ? [] : [DEFAULT_STACK] } = options;
  const alone = stack.length + config.length === 1;
  const stacks = [
    ...stack.map((name) => readNamedStack(project, name)),
    ...config.map((file) => readStack(project, file, stackNameOf(file, alone))),
  ];
  const duplicate = stacks.find(
    ({ name }, index) => stacks.findIndex((other) => other.name === name) < index,
  );
  if (duplicate)
    throw new CannotRun(`the stack "${duplicate.name}" is named twice; give each once`, duplicate.file);
  return stacks;
}

/** As in Pulumi, a program that needs no config needs no file. */
function readNamedStack(project: Project, name: string): Stack {
  const file = stackFileOf(project, name);
  return readStack(project, file, name, existsSync(file) ? undefined : {});
}

/** For a command that works on one deployed stack. It runs `pulumi` in the project whose config the stack gets. */
export function selectStack(options: StackOptions, project?: Project): Stack {
  const [stack, ...others] = selectStacks(options, project);
  if (!stack || others.length > 0) throw new CannotRun("give one stack, with either --stack or --config");
  return { ...stack, project: projectBeside(stack.file, stack.project) };
}

/** A lone file's name stays out of the URNs, so that two copies of a file give the same result. */
export function stackNameOf(file: string, alone: boolean): string {
  const name = basename(file, extname(file));
  return /^Pulumi\.(.+)/.exec(name)?.[1] ?? (alone ? DEFAULT_STACK : name);
}
