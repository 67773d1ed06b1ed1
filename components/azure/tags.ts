import * as pulumi from "@pulumi/pulumi";
import { TAG_LIMITS } from "../../model/upstream/azure";

type Tags = Readonly<Record<string, string>>;

/** The tags that fit a type with a limit of its own. Warns of those left off. */
export function tagsFor(type: keyof typeof TAG_LIMITS, tags: Tags | undefined): Tags | undefined {
  if (!tags) return undefined;
  const limit = TAG_LIMITS[type];
  const names = Object.keys(tags);
  const kept = names.filter((name) => limit.name.test(name)).slice(0, limit.count);
  const left = names.filter((name) => !kept.includes(name));
  if (left.length > 0)
    void pulumi.log.warn(`${limit.rule}, so the resource goes without: ${left.join(", ")}`);
  return Object.fromEntries(Object.entries(tags).filter(([name]) => kept.includes(name)));
}
