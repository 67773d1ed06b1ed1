/** Everything that `plan` finds out, before it is printed. */
import { dirname } from "node:path";
import type { Problem } from "../../model/schema/problem";
import { type Finding, undecidedNotes } from "../../policy/evaluate";
import { labelOf, type Resource, stackOf } from "../../model/graph/resource";
import { masked } from "../../testing";
import { CannotRun } from "../exit";
import { stackNameOf } from "../options";
import { projectAround } from "../stack/project";
import { readStack, type Stack } from "../stack/stack";
import { type Changes, computeChanges, protectionProblems } from "./changes";
import { applyRules, resourcesOf, type RuleSetting, type Verdicts } from "./policy";
import { planStacks, type StackPlan } from "./stacks";

export interface Plan {
  /** Those that were asked for. */
  readonly stacks: readonly StackPlan[];
  readonly resources: readonly Resource[];
  /** What the program or the engine would refuse. The rules' findings are in `verdicts`. */
  readonly refusals: readonly Problem[];
  readonly verdicts: Verdicts;
  /** Present when there is an earlier config to compare with. */
  readonly changes?: Changes;
  readonly warnings: readonly string[];
  readonly notes: readonly string[];
}

export async function makePlan(
  stacks: readonly Stack[],
  rules: readonly RuleSetting[],
  from?: readonly string[],
): Promise<Plan> {
  const folders = [...new Set(stacks.map(({ file }) => dirname(file)))];
  const earlier = from && (await planStacks(earlierStacks(stacks, from), { folders }));
  const plans = await planStacks(stacks, { folders, earlier });
  const chosen = plans.filter((plan) => plan.chosen);
  const resources = plans.flatMap(({ run }) => resourcesOf(run));
  const names = new Set(stacks.map(({ name }) => name));
  const isChosen = (resource: Resource): boolean => names.has(stackOf(resource));
  // Rules see a referenced stack's resources, but check only the chosen stacks.
  const verdicts = applyRules(
    rules,
    resources.map((each) => (isChosen(each) ? each : { ...each, external: true })),
  );
  const within = ({ stack }: StackPlan, text: string): string =>
    plans.length > 1 ? [stack.file, text].filter(Boolean).join(": ") : text;
  return {
    stacks: chosen,
    resources: resources.filter(isChosen),
    refusals: [
      ...plans.flatMap((plan) =>
        plan.problems.map(({ path, message }) => ({ path: within(plan, path), message })),
      ),
      ...chosen.flatMap(protectionProblems),
    ],
    verdicts,
    changes: earlier && computeChanges(chosen),
    warnings: [
      ...chosen.flatMap((plan) => plan.run.warnings.map((warning) => within(plan, warning))),
      ...(earlier ?? []).flatMap((old) => earlierWarning(old, names)),
    ],
    notes: notesOf(plans, verdicts),
  };
}

/** Pairs each earlier file with its stack: by name, unless there is just one of each. */
function earlierStacks(stacks: readonly Stack[], files: readonly string[]): Stack[] {
  const [first] = stacks as [Stack];
  const earlier = files.map((file) => {
    const name = stacks.length === 1 && files.length === 1 ? first.name : stackNameOf(file, false);
    // In another checkout of the project, relative paths lead to that checkout's files.
    const around = projectAround(dirname(file));
    const project =
      around?.name === first.project.name ? { ...around, main: first.project.main } : first.project;
    return readStack(project, file, name);
  });
  if (earlier.some((old) => stacks.some(({ name }) => name === old.name))) return earlier;
  const remedy = `name each Pulumi.STACK.yaml, such as Pulumi.${first.name}.yaml`;
  throw new CannotRun(`none of these files belongs to a planned stack; ${remedy}`, "--from");
}

function earlierWarning(
  { stack, chosen, problems: [problem] }: StackPlan,
  planned: ReadonlySet<string>,
): string[] {
  if (!chosen) return [];
  if (!planned.has(stack.name)) {
    return [
      `Stack ${stack.name} is no longer planned. Removing its file destroys nothing: run \`pulumi destroy\` first.`,
    ];
  }
  if (!problem) return [];
  return [
    `${stack.file} is invalid (${problem.path}: ${problem.message}), so stack ${stack.name} is shown as new.`,
  ];
}

function notesOf(plans: readonly StackPlan[], { undecided, idleWaivers }: Verdicts): string[] {
  const referenced = plans.filter(({ chosen }) => !chosen).map(({ stack }) => stack);
  const notes = [
    "Nothing was created or contacted. IDs, keys and outputs are simulated.",
    ...plans.flatMap(({ stack }) => stack.notes),
    ...referenced.map(({ name, file }) => `The outputs of stack ${name} are those of ${file}.`),
    ...undecidedNotes(undecided),
    ...idleWaivers,
  ];
  return [...new Set(notes)];
}

function asProblem({ rule, resource, message }: Finding): Problem {
  return {
    path: resource.urn,
    message: `${rule.id}: ${labelOf(resource)}: ${message}. ${rule.reason} ${rule.remedy}`,
  };
}

export function problemsIn({ refusals, verdicts }: Plan): Problem[] {
  return [...refusals, ...verdicts.violations.map(asProblem)];
}

/** The stored format of `plan --json`. */
export function asJson(plan: Plan): object {
  const resources = plan.stacks.flatMap(({ run }) => run.resources);
  return {
    resources: resources.map(
      ({ urn, type, id, inputs, outputs, dependencies, secretInputs, secretOutputs }) => ({
        urn,
        type,
        id,
        inputs: masked(inputs, secretInputs),
        outputs: masked(outputs, secretOutputs),
        dependencies,
      }),
    ),
    problems: problemsIn(plan),
    warnings: [...plan.warnings, ...plan.verdicts.advice.map((finding) => asProblem(finding).message)],
    notes: [
      ...plan.notes,
      ...plan.verdicts.waived.map(
        ({ rule, resource, message }) => `${rule.id}: ${labelOf(resource)}: ${message}`,
      ),
    ],
    changes: plan.changes,
  };
}
