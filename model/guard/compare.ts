/** Compares what a program asks for with what was deployed. */
import { isDowngrade } from "../openshift/versions";
import { type Accepts, type ImmutableValue, UNSET } from "../schema/immutable";
import { mapValues } from "../schema/objects";
import { type Finding, isWithin } from "./findings";
import type { Snapshot } from "./record";

/** Stands for a value that a preview does not know yet. */
export const NOT_KNOWN = "?";
export interface ImmutableRule extends ImmutableValue {
  /** The setting that messages name. */
  readonly setting: string;
  readonly remedy: string;
  /** Whether it may go from unset to set. */
  readonly isSettable?: boolean;
  /** Whether a change would lose a key, which `allowChanges` cannot accept. */
  readonly isKey?: boolean;
}

export type ImmutableRules = Readonly<Record<string, ImmutableRule>>;

/** A rule whose Outputs are known. */
export interface KnownRule extends Omit<ImmutableRule, "value" | "accepts"> {
  readonly text: string;
  readonly isSecret: boolean;
  readonly accepts?: Accepts;
}

export type KnownRules = Readonly<Record<string, KnownRule>>;

export function immutableChanges(
  rules: KnownRules,
  deployed: Pick<Snapshot, "immutable" | "secrets"> & Partial<Pick<Snapshot, "settings">>,
): Finding[] {
  return Object.entries(rules).flatMap(([key, rule]) => {
    const { setting, remedy, reason, formerly, text: is } = rule;
    const source = key in deployed.immutable ? undefined : formerly;
    const stored = deployed.immutable[source?.key ?? key];
    const was = stored && source ? source.read(stored) : stored;
    if (was === undefined || is === NOT_KNOWN || was === is) return [];
    if ((rule.isSettable && was === UNSET) || rule.accepts?.(was, is)) return [];
    if (rule.isOmitted && !deployed.settings?.[key]) return [];
    const change =
      rule.isSecret || deployed.secrets.includes(source?.key ?? key)
        ? "cannot change once it is deployed"
        : `was deployed as ${was} and cannot change to ${is}`;
    return {
      setting,
      effect: reason ? `${change}, because ${reason}` : change,
      remedy: `set it back, ${remedy}`,
      allowance: rule.isKey ? "never" : reason ? "offered" : "accepted",
    };
  });
}

/** What to record. Where a rule accepts another text, the deployed one stays, as it is what exists. */
export function recordedTexts(
  rules: KnownRules,
  deployed: Snapshot["immutable"] = {},
): Snapshot["immutable"] {
  return mapValues(rules, ({ text, accepts }, key) => {
    const was = deployed[key];
    return was !== undefined && text !== NOT_KNOWN && accepts?.(was, text) ? was : text;
  });
}

export function downgrade(setting: string, was: string | undefined, is: string | undefined): Finding[] {
  if (!was || !is || !isDowngrade(was, is)) return [];
  const effect = `${is} is a downgrade from ${was}, which OpenShift does not support`;
  return [{ setting, effect, remedy: `set it to ${was} or later`, allowance: "offered" }];
}

/** What a change of a deployed setting does, by the setting or the map that holds it. */
export type Effects = Readonly<Record<string, string>>;

/**
 * Any setting can remove a resource, so each one that changed answers for the resources that are gone.
 *
 * @param effects The settings that take something away without removing a resource.
 * @param whose Follows "which" in the message.
 */
export function losses(deployed: Snapshot, wanted: Snapshot, effects: Effects, whose: string): Finding[] {
  const changed = Object.keys({ ...deployed.settings, ...wanted.settings }).filter(
    (setting) =>
      wanted.settings[setting] !== NOT_KNOWN && deployed.settings[setting] !== wanted.settings[setting],
  );
  const lost = deployed.resources.filter((resource) => !wanted.resources.includes(resource));
  // A map that is added or removed whole stands for its entries.
  const causes = changed.filter((path) => !changed.some((other) => other !== path && isWithin(path, other)));
  return causes.flatMap((setting): Finding[] => {
    const effect = setting in deployed.settings ? effects[setting] : undefined;
    if (effect) return [{ setting, effect, remedy: "set it back", allowance: "offered" }];
    if (lost.length === 0) return [];
    const alone = causes.length > 1 ? ", or change it in an `up` of its own if it is not the cause" : "";
    const deletes = `this change deletes ${listed(lost)}, which ${whose}`;
    return [{ setting, effect: deletes, remedy: `set it back${alone}`, allowance: "offered" }];
  });
}

function listed(resources: readonly string[]): string {
  const [shown, rest] = [resources.slice(0, 3), resources.length - 3];
  return shown.join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}
