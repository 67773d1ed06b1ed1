/** The plan, for a person at a terminal. What needs attention comes last, next to the prompt. */
import { parseRelease } from "../../model/openshift/versions";
import type { Finding } from "../../policy/evaluate";
import { ResourceGraph } from "../../model/graph/graph";
import { objectNameOf, poolsOf } from "../../model/graph/kubernetes";
import { kindOf, nameOf, type Resource, stackOf, TYPES } from "../../model/graph/resource";
import { groupBy, knownText, peek } from "../../model/graph/values";
import { accessReport, sorted } from "../report/access";
import {
  item,
  MARKS,
  noteList,
  paint,
  paragraphs,
  printable,
  problemList,
  section,
  table,
} from "../report/text";
import type { Changes, Right } from "./changes";
import { type Plan, problemsIn } from "./plan";
import { byRule, describeRight, shortened, sizeOf, tally, describeVerdict } from "./summary";

const MOST = { clusters: 2, findings: 8, changes: 40 };
const ALL = { clusters: Infinity, findings: Infinity, changes: Infinity };
/** As much of a list as fits in 80 columns. */
const LIST_LINE = /\S.{0,79}(,|$)/g;

export function asReport(plan: Plan, verbose = false): string {
  const most = verbose ? ALL : MOST;
  const { resources, changes, verdicts } = plan;
  const findings = (mark: string, group: readonly Finding[]): string[] =>
    byRule(plan, group, most.findings).map((lines) => item(mark, ...lines));
  const warnings = [
    ...plan.warnings.map((warning) => item(MARKS.warning, warning)),
    ...findings(MARKS.warning, verdicts.advice),
  ];
  const problems = [problemList(plan.refusals), ...findings(MARKS.failed, verdicts.violations)].filter(
    Boolean,
  );
  return paragraphs(
    paint("bold", printable(titleOf(plan))),
    section("Clusters", clusterTable(resources)),
    ...(changes
      ? changeSections(plan, changes, most.changes)
      : [section("Planned resources", partTable(plan)), accessReport(resources, most.clusters)]),
    section("Notes", noteList(plan.notes)),
    section("Waived", findings(MARKS.skipped, verdicts.waived).join("\n")),
    section("Warnings", warnings.join("\n")),
    section("Problems", problems.join("\n")),
    `${problemsIn(plan).length > 0 ? MARKS.failed : MARKS.passed} ${describeVerdict(plan)}`,
  );
}

function titleOf(plan: Plan): string {
  const [first, ...others] = plan.stacks.map(({ stack }) => stack);
  const subject =
    others.length > 0 ? `${plan.stacks.length} stacks` : `stack ${first?.name} (${first?.file})`;
  return `Plan for ${subject}${plan.resources.length > 0 ? `: ${sizeOf(plan)}` : ""}`;
}

function clusterTable(resources: readonly Resource[]): string {
  const graph = new ResourceGraph(resources);
  const rows = sorted(graph.ofType(TYPES.cluster), nameOf).map((cluster) => {
    const field = (path: string): string => knownText(cluster.inputs, `spec.${path}`) ?? "";
    return [
      objectNameOf(cluster) ?? nameOf(cluster),
      parseRelease(field("release.image"))?.version ?? "by image",
      field("platform.azure.location"),
      field("platform.azure.topology") || "Public",
      field("dns.baseDomain"),
      sorted(poolsOf(graph, cluster), nameOf).map(describePool),
    ];
  });
  return table(["Name", "Release", "Location", "Topology", "Base domain", "Node pools"], rows);
}

function describePool(pool: Resource): string {
  const field = (path: string): unknown => peek(pool.inputs, `spec.${path}`);
  const size = field("autoScaling")
    ? `${field("autoScaling.min")} to ${field("autoScaling.max")}`
    : field("replicas");
  return `${objectNameOf(pool) ?? nameOf(pool)}: ${size ?? 0} × ${field("platform.azure.vmSize")}`;
}

/** Resources counted by kind, under the kind of component that holds them. */
function partTable({ stacks }: Plan): string {
  const all = stacks.flatMap(({ run }) => run.resources);
  const components = new Map(all.filter(({ custom }) => !custom).map((part) => [part.urn, kindOf(part)]));
  const built = all.filter(({ custom, change }) => custom && change !== "read");
  const parts = groupBy(built, ({ parent }) => components.get(parent ?? "") ?? "Stack");
  const rows = sorted([...parts], ([part]) => part).map(([part, resources]) => {
    const kinds = [...groupBy(sorted(resources, kindLabel), kindLabel)];
    const list = kinds.map(([kind, { length }]) => (length > 1 ? `${kind} × ${length}` : kind)).join(", ");
    return [part, list.match(LIST_LINE) ?? []];
  });
  return table(["Part", "Resources"], rows);
}

function kindLabel(resource: Pick<Resource, "type">): string {
  return kindOf(resource) + (resource.type.startsWith("pulumi:providers:") ? " provider" : "");
}

function changeSections({ stacks, refusals }: Plan, changes: Changes, most: number): string[] {
  if (refusals.length > 0 && changes.resources.length === 0) return [];
  const capped = (text: string): string =>
    shortened(text.split("\n"), most)
      .join("\n")
      .replace(/\nand (\d+) more$/, "\n  and $1 more, which --verbose shows");
  const rows = changes.resources.map((change) => [
    change.action,
    ...(stacks.length > 1 ? [stackOf(change)] : []),
    kindLabel(change),
    nameOf(change),
    change.fields,
  ]);
  const rolls = changes.rolls.map(({ pool, causes }) => [pool, causes]);
  return [
    section(`Changes: ${tally(changes)}`, capped(table([], rows)) || "  The resources stay as they are."),
    section("Permissions gained", capped(rightTable(changes.gained))),
    section("Permissions lost", capped(rightTable(changes.lost))),
    section("Pools that will roll", table(["Pool", "Because of"], rolls)),
  ];
}

function rightTable(rights: readonly Right[]): string {
  const holders = [...groupBy(rights, ({ identity }) => identity)];
  return table(
    [],
    holders.map(([name, held]) => [name, held.map((right) => describeRight(right))]),
  );
}
