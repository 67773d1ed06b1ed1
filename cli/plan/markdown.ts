/** The plan as a pull request comment. Users' text goes only in code, where it cannot link, mention or format. */
import { kindOf, nameOf, stackOf } from "../../model/graph/resource";
import { groupBy } from "../../model/graph/values";
import { listAccess } from "../report/access";
import { count, paragraphs, printable } from "../report/text";
import { type Changes, computeChanges, type Right } from "./changes";
import { trustDiagram } from "./diagram";
import { type Plan, problemsIn } from "./plan";
import { byRule, describeRight, shortened, sizeOf, tally, describeVerdict } from "./summary";

/** GitHub refuses a comment of more than 65,536 characters. */
const MAX_LENGTH = 60_000;
const MOST_ROWS = 100;
const MOST_DIAGRAMS = 3;
/** A longer table starts folded. */
const OPEN_ROWS = 15;
const MAX_TEXT = 1000;

export function asMarkdown(plan: Plan): string {
  const changes = plan.changes ?? computeChanges(plan.stacks);
  for (let rows = MOST_ROWS; ; rows = Math.floor(rows / 2)) {
    const comment = render(plan, changes, rows);
    if (comment.length <= MAX_LENGTH || rows === 0) return comment;
  }
}

function render(plan: Plan, changes: Changes, most: number): string {
  const { stacks, refusals, verdicts } = plan;
  const subject = stacks.length > 1 ? count(stacks.length, "stack") : code(stacks[0]?.stack.name ?? "");
  const problems = [
    ...shortened(
      refusals.map(({ path, message }) => (path ? `${path}: ${message}` : message)),
      most,
    ),
    ...byRule(plan, verdicts.violations, most).flat(),
  ];
  const warnings = [...shortened(plan.warnings, most), ...byRule(plan, verdicts.advice, most).flat()];
  const notes = [...shortened(plan.notes, most), ...byRule(plan, verdicts.waived, most).flat()];
  const resources = changes.resources.map((change) => [
    /delete|replace/.test(change.action) ? `**${change.action}**` : change.action,
    ...[stackOf(change), kindOf(change), nameOf(change)].map(code),
    shortened(change.fields, OPEN_ROWS).map(code).join(" "),
  ]);
  const rolls = changes.rolls.map(({ pool, causes }) => [code(pool), causes.map(code).join(" ")]);
  const planned = plan.resources.length > 0;
  return paragraphs(
    `## ${problemsIn(plan).length > 0 ? "❌" : "✅"} Plan for ${subject}${planned ? `: ${tally(changes)}` : ""}`,
    planned ? `${describeVerdict(plan)} In all: ${sizeOf(plan)}.` : describeVerdict(plan),
    titled("Problems", block(problems)),
    titled("Warnings", block(warnings)),
    planned ? titled("Pools that will roll", table(["Pool", "Because of"], rolls, most) || "None.") : "",
    planned ? titled("Permissions gained", rightTable(changes.gained, most) || "None.") : "",
    titled("Permissions lost", rightTable(changes.lost, most)),
    titled("What changes", table(["Action", "Stack", "Kind", "Name", "Fields"], resources, most)),
    titled("Trust relationships", diagrams(plan, changes, Math.min(MOST_DIAGRAMS, Math.floor(most / 10)))),
    folded("Notes", block(notes)),
  );
}

function titled(title: string, body: string): string {
  return body && `### ${title}\n\n${body}`;
}

function folded(summary: string, body: string): string {
  return `<details><summary>${summary}</summary>\n\n${body}\n\n</details>`;
}

function clipped(text: string): string {
  return printable(text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT)}…` : text);
}

/** More backticks than any run of them in the text. */
function fenceFor(text: string, least: number): string {
  return "`".repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map(({ length }) => length + 1)));
}

export function code(raw: string): string {
  // A bar ends a table's cell even within code, and a backslash before it would undo its escape.
  const text = clipped(raw)
    .replace(/\\(?=\|)/g, "\\u005c")
    .replaceAll("|", "\\|");
  const fence = fenceFor(text, 1);
  return fence.length > 1 || !text.trim() ? `${fence} ${text} ${fence}` : fence + text + fence;
}

function block(lines: readonly string[]): string {
  const text = lines
    .flatMap((line) => line.split("\n"))
    .map(clipped)
    .join("\n");
  const fence = fenceFor(text, 3);
  return text && `${fence}text\n${text}\n${fence}`;
}

function table(header: readonly string[], rows: readonly (readonly string[])[], most: number): string {
  if (rows.length === 0) return "";
  const lines = [header, header.map(() => "---"), ...rows.slice(0, most)].map(
    (row) => `| ${row.join(" | ")} |`,
  );
  const rest = rows.length > most ? `And ${rows.length - most} more, which \`plan --json\` lists.` : "";
  const text = paragraphs(lines.join("\n"), rest);
  return rows.length > OPEN_ROWS ? folded(count(rows.length, "row"), text) : text;
}

function rightTable(rights: readonly Right[], most: number): string {
  const rows = rights.map((right) => [code(right.identity), describeRight(right, code)]);
  return table(["Identity", "Right"], rows, most);
}

/** One for each cluster. Those whose rights change come first, and are unfolded. */
function diagrams({ resources }: Plan, { gained, lost }: Changes, most: number): string {
  const touched = new Set([...gained, ...lost].map(({ identity }) => identity));
  const groups = [...groupBy(listAccess(resources), ({ cluster }) => cluster ?? "")].map(
    ([cluster, access]) => ({
      title: cluster ? `Cluster ${code(cluster)}` : "Outside the hosted clusters",
      access,
      changed: access.some(({ identity }) => touched.has(identity)),
    }),
  );
  const changed = groups.filter((group) => group.changed);
  const wanted = changed.length > 0 ? changed : groups;
  const shown = wanted
    .slice(0, most)
    .map(({ title, access }) => `${title}:\n\n\`\`\`mermaid\n${trustDiagram(access, gained)}\n\`\`\``);
  const text = paragraphs(
    ...shown,
    wanted.length > most ? `And ${wanted.length - most} more, not drawn.` : "",
  );
  if (changed.length === 0) return text && folded("Unchanged", text);
  return paragraphs(
    "Each line leads from an issuer, through a service account, to the identity that trusts it. Thick lines are new.",
    text,
  );
}
