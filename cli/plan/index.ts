import { type Command, Option } from "commander";
import { type Level, LEVELS } from "../../policy/rule";
import { CannotRun, finish } from "../exit";
import { selectStacks, type StackOptions, withStackOptions } from "../options";
import { findProject } from "../stack/project";
import { earlierFromFiles, earlierFromRevision, foldersOf, stackFilesIn } from "./earlier";
import { asMarkdown } from "./markdown";
import { asJson, makePlan, type Plan, problemsIn } from "./plan";
import { readRuleSettings, type RuleSetting } from "./policy";
import { asReport } from "./report";
import { checkOut } from "./revision";

export interface PlanOptions extends StackOptions {
  readonly from?: readonly string[];
  readonly base?: string;
  readonly markdown?: boolean;
  readonly level?: Level;
  readonly policyPackConfig?: string;
  readonly verbose?: boolean;
}

export function define(command: Command): void {
  withStackOptions(command)
    .option("--from <file...>", "the stacks' config files before a change, to show what the change does")
    .addOption(
      new Option(
        "--base <ref>",
        "the git revision before a change; plans every stack, unless some are named",
      ).conflicts("from"),
    )
    .addOption(new Option("--markdown", "write a pull request comment").conflicts("json"))
    .addOption(new Option("--level <level>", "which policy rules apply").choices(LEVELS).default("baseline"))
    .option(
      "--policy-pack-config <file>",
      "the rules' levels and waivers, in the format that `pulumi preview` reads",
    )
    .option("-v, --verbose", "print every list in full")
    .addHelpText("after", "\nGiven several stacks, it also evaluates the policy rules across all of them.")
    .action(plan);
}

export async function plan(options: PlanOptions): Promise<void> {
  const rules = readRuleSettings(options.level ?? "baseline", options.policyPackConfig);
  const result = await (options.base === undefined
    ? planFiles(options, rules)
    : planAgainst(options.base, options, rules));
  const problems = problemsIn(result);
  finish({ ...(options.json && asJson(result)), problems }, options.json, () =>
    (options.markdown ? asMarkdown : asReport)(result, options.verbose),
  );
}

function planFiles(options: PlanOptions, rules: readonly RuleSetting[]): Promise<Plan> {
  const stacks = selectStacks(options);
  return makePlan(stacks, rules, options.from && earlierFromFiles(stacks, options.from));
}

async function planAgainst(ref: string, options: PlanOptions, rules: readonly RuleSetting[]): Promise<Plan> {
  const project = findProject();
  const isAll = !options.stack && !options.config;
  const config = isAll ? stackFilesIn(project.stackDir, project) : options.config;
  const revision = checkOut(ref, project.dir);
  try {
    const stacks = selectStacks({ stack: options.stack ?? [], config }, project);
    const watched = isAll ? [project.stackDir] : options.config ? foldersOf(stacks) : [];
    const earlier = earlierFromRevision(revision, project, stacks, watched);
    const isEmpty = stacks.length + earlier.stacks.length + earlier.unreadable.size === 0;
    if (isEmpty)
      throw new CannotRun("it has no Pulumi.STACK.yaml; name a stack with --stack", project.stackDir);
    return await makePlan(stacks, rules, earlier);
  } finally {
    revision.remove();
  }
}
