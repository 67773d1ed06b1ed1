import type { Tags } from "./fields";

/** Azure ignores the letter case of a tag's name, so one of `own` replaces an inherited one in any spelling. */
export function mergeTags(inherited: Tags = {}, own: Tags = {}): Tags {
  const taken = new Set(Object.keys(own).map((name) => name.toLowerCase()));
  const kept = Object.entries(inherited).filter(([name]) => name in own || !taken.has(name.toLowerCase()));
  return { ...Object.fromEntries(kept), ...own };
}
