import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { expand, nameProblems, pattern } from "../../model/azure/patterns";
import { chooseNames, requestPurpose } from "../../model/cluster/naming/names";

const RUNS = { seed: 1, numRuns: 200 };
const label = fc.stringMatching(/^[a-z0-9]([a-z0-9-]{0,30}[a-z0-9])?$/);
const piece = fc.oneof(
  fc.stringMatching(/^[\w$&. -]{1,8}$/).map((text) => ({ text })),
  fc.constantFrom("cluster", "purpose").map((key) => ({ key })),
);

describe("a pattern", () => {
  it("keeps its text, and has each placeholder replaced once", () => {
    const values = fc.record({ cluster: fc.string(), purpose: fc.constantFrom("$&", "{cluster}", "disk") });
    fc.assert(
      fc.property(fc.array(piece), values, (pieces, given: Record<string, string>) => {
        const text = pieces.map((each) => ("key" in each ? `{${each.key}}` : each.text)).join("");
        const expected = pieces.map((each) => ("key" in each ? given[each.key] : each.text)).join("");
        expect(expand("vnet", text, given)).toBe(expected);
      }),
      RUNS,
    );
  });

  it("leaves no brace in a name once it is accepted", () => {
    const field = pattern(["cluster", "purpose"]);
    const text = fc.array(fc.constantFrom("{", "}", "cluster", "{purpose}", "a", "{constructor}"), {
      maxLength: 5,
    });
    fc.assert(
      fc.property(text, (parts) => {
        const { data } = field.safeParse(parts.join(""));
        fc.pre(data !== undefined);
        expect(expand("vnet", data!, { cluster: "c", purpose: "p" })).toMatch(/^\w+$/);
      }),
      RUNS,
    );
  });

  it("gives any two Secrets different identities, which Azure takes", () => {
    const name = fc.array(label, { minLength: 1, maxLength: 7 }).map((labels) => labels.join("."));
    const secrets = fc.uniqueArray(fc.record({ namespace: label, name }), { selector: requestPurpose });
    const naming = { identity: "id-{cluster}-{purpose}" };
    fc.assert(
      fc.property(label, secrets, (clusterName, all) => {
        const names = all
          .map(requestPurpose)
          .map(chooseNames({ clusterName, infraId: "a" }, naming).identity);
        expect(new Set(names).size).toBe(all.length);
        for (const each of names) expect(each).toMatch(/^[a-z0-9][\w-]{2,127}$/);
      }),
      RUNS,
    );
  });

  // Microsoft's resource name rules, in its own terms.
  it.each([
    ["vnet", 2, 64, /^[a-zA-Z0-9][a-zA-Z0-9_.-]*$/, /[a-zA-Z0-9_]$/],
    ["subnet", 1, 80, /^[a-zA-Z0-9][a-zA-Z0-9_.-]*$/, /[a-zA-Z0-9_]$/],
    ["identity", 3, 128, /^[a-zA-Z0-9][a-zA-Z0-9_-]*$/, /./],
    ["storageAccount", 3, 24, /^[a-z0-9]*$/, /./],
    ["vault", 3, 24, /^(?!.*--)[a-z][a-z0-9-]*$/, /[a-z0-9]$/],
  ] as const)(
    "is refused for a %s exactly when Azure refuses its name",
    (kind, min, max, characters, end) => {
      const edge = fc.stringMatching(/^[aZ1_.( -]{0,2}$/);
      const filler = fc.constantFrom(0, 1, max - 3, max - 1, max).map((length) => "a".repeat(length));
      fc.assert(
        fc.property(edge, filler, edge, (...parts) => {
          const name = parts.join("");
          const isTaken = name.length >= min && name.length <= max && characters.test(name) && end.test(name);
          expect(nameProblems({ [kind]: "{cluster}" }, [{ kind, name }])).toHaveLength(isTaken ? 0 : 1);
        }),
        RUNS,
      );
    },
  );
});
