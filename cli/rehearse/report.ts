/** A rehearsal, for people. Its steps have been shown as they ran. */
import { accessReport } from "../report/access";
import { count, item, MARKS, noteList, paragraphs, problemList, section, table } from "../report/text";
import { placeOf } from "./problems";
import type { Rehearsal } from "./rehearsal";

export function renderRehearsal(rehearsal: Rehearsal, notes: readonly string[]): string {
  const { changed, deployed, warnings, problems } = rehearsal;
  const changes = changed.map(({ change, urn, diffs }) => [change, placeOf(urn), diffs.join(", ")]);
  return `\n${paragraphs(
    section("What the change does", table(["Step", "Resource", "Fields"], changes)),
    accessReport(deployed),
    section("Warnings", problemList(warnings, MARKS.warning)),
    section("Notes", noteList(notes)),
    section(count(problems.length, "problem"), problemList(problems)) ||
      section("No problems", describeVerdict(rehearsal)),
  )}`;
}

function describeVerdict({ exchanges }: Rehearsal): string {
  const tokens = `${count(exchanges.length, "token")} from real API servers passed the exchange`;
  return item(
    MARKS.passed,
    `The stack was deployed, ${tokens}, a second preview was empty, and destroy left nothing.`,
  );
}
