import { type Command, Option } from "commander";
import { type Level, LEVELS } from "../../policy/rule";
import { finish } from "../exit";
import { selectStacks, type StackOptions, withStackOptions } from "../options";
import { asMarkdown } from "./markdown";
import { asJson, makePlan, problemsIn } from "./plan";
import { readRuleSettings } from "./policy";
import { asReport } from "./report";

export interface PlanOptions extends StackOptions {
  readonly from?: readonly string[];
  readonly markdown?: boolean;
  readonly level?: Level;
  readonly policyPackConfig?: string;
  readonly verbose?: boolean;
}

export function define(command: Command): void {
  withStackOptions(command)
    .option("--from <file...>", "the stacks' config files before a change, to show what the change does")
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
  const stacks = selectStacks(options);
  const rules = readRuleSettings(options.level ?? "baseline", options.policyPackConfig);
  const result = await makePlan(stacks, rules, options.from);
  const problems = problemsIn(result);
  finish({ ...(options.json && asJson(result)), problems }, options.json, () =>
    options.markdown ? asMarkdown(result) : asReport(result, options.verbose),
  );
}
