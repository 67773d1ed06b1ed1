import { createRequire } from "node:module";
import { mergePatch } from "../../schema/objects";
import type { FieldFacts, SpecFacts, SpecKind } from "../../upstream/spec-facts";

type Branches = readonly (readonly [branch: string, facts: FieldFacts])[];

const loaded = new Map<SpecKind, Branches>();

/** Each branch's facts, the newest first. Few stacks have overrides, so they are loaded on demand. */
export function specFacts(kind: SpecKind): Branches {
  const branches = loaded.get(kind) ?? load(kind);
  loaded.set(kind, branches);
  return branches;
}

function load(kind: SpecKind): Branches {
  const stored = (createRequire(__filename)("../../upstream/spec-facts.generated.json") as SpecFacts)[kind];
  // A field that a patch removes stays as an undefined key, which JSON drops.
  return stored.map(([branch, patch]) => [
    branch,
    JSON.parse(JSON.stringify(mergePatch(stored[0]?.[1], patch))),
  ]);
}
