import * as pulumi from "@pulumi/pulumi";
import type { Tags } from "../../model/azure/fields";
import { type Late, whenKnown } from "../../model/schema/pending";
import { TAG_LIMITS } from "../../model/upstream/azure";

/** The tags that fit a type with a limit of its own. Warns of those left off. */
export function tagsFor(type: keyof typeof TAG_LIMITS, tags: Late<Tags> | undefined): Late<Tags> | undefined {
  const limit = TAG_LIMITS[type];
  return (
    tags &&
    whenKnown(tags, (all) => {
      const names = Object.keys(all);
      const kept = names.filter((name) => limit.name.test(name)).slice(0, limit.count);
      const left = names.filter((name) => !kept.includes(name));
      if (left.length > 0)
        void pulumi.log.warn(`${limit.rule}, so the resource goes without: ${left.join(", ")}`);
      return Object.fromEntries(Object.entries(all).filter(([name]) => kept.includes(name)));
    })
  );
}
