/** What the guard holds against a change, and what `allowChanges` makes of it. */
import type { Problem } from "../schema/problem";

export interface Finding {
  /** The setting that causes it, as `allowChanges` names it. */
  readonly setting: string;
  /** What the change does, as the rest of a sentence about the setting. */
  readonly effect: string;
  /** What to do in place of the change, or besides setting it back. */
  readonly remedy: string;
  /** Whether the message offers `allowChanges`, or it merely accepts it, or it makes no difference. */
  readonly allowance: "offered" | "accepted" | "never";
  /** The entry of the record whose `allowChanges` count as deployed. When omitted, it is the main one. */
  readonly part?: string;
}

/** Starts the warning for a change that is let through. `plan` looks for it. */
export const LET_THROUGH = "allowChanges lets this through";

/** Whether `path` is `parent` or lies below it. */
export function isWithin(path: string, parent: string): boolean {
  return `${path}.`.startsWith(`${parent}.`);
}

/** A platform's `allowChanges` is below `management`, so its entries may leave that out. */
function asEntry(setting: string): string {
  return setting.replace(/^management\./, "");
}

function names(entry: string, setting: string): boolean {
  return isWithin(asEntry(setting), asEntry(entry));
}

/**
 * An entry counts only in the `up` that adds it, so one that stays in the file lets no later change through.
 *
 * @param spent The entries that were deployed already.
 */
export function decide(
  { setting, effect, remedy, allowance }: Finding,
  allowChanges: readonly string[],
  spent: readonly string[],
): Problem {
  const entries = allowance === "never" ? [] : allowChanges.filter((entry) => names(entry, setting));
  if (entries.some((entry) => !spent.includes(entry))) {
    const message = `${LET_THROUGH}: ${effect}. Remove the entry once this is deployed`;
    return { path: setting, message, isWarning: true };
  }
  const advice =
    entries.length > 0
      ? `. An entry of allowChanges counts only in the \`up\` that adds it, and ${entries[0]} was deployed before; remove it in an \`up\` without this change, and then add it again`
      : allowance === "offered"
        ? `. To accept this, add ${asEntry(setting)} to allowChanges`
        : "";
  return { path: setting, message: `${effect}; ${remedy}${advice}` };
}
