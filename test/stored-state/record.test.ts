/**
 * `record/` holds what release 0.1.0 registered for each program. If this fails, a user's next `up` would replace or
 * delete something, or roll nodes: keep the name, add an alias, or make the change opt-in.
 */
import { isDeepStrictEqual } from "node:util";
import { beforeAll, describe, expect, it } from "vitest";
import type { Run } from "../../testing";
import { isObject } from "../../testing/values";
import { changesOf, succeeded } from "../support/stack";
import { ACCEPTED } from "./accepted";
import { PROGRAMS } from "./programs";
import { type Entry, entryOf, recordOf, shortUrn, stackEntry } from "./record";

function differences(was: any, is: any, path = ""): string[] {
  if (isDeepStrictEqual(was, is)) return [];
  const areAlike = (isObject(was) && isObject(is)) || (Array.isArray(was) && was.length === is?.length);
  if (!areAlike) return [`${was === undefined ? "added" : is === undefined ? "removed" : "changed"} ${path}`];
  return Object.keys({ ...was, ...is }).flatMap((key) =>
    differences(was[key], is[key], path ? `${path}.${key}` : key),
  );
}

function departures(record: Entry[], run: Run): string[] {
  const today = new Map([["Stack", stackEntry(run)]]);
  for (const resource of run.resources) {
    for (const urn of [resource.urn, ...resource.options.aliases].map(shortUrn))
      today.set(urn, { ...entryOf(resource), urn });
  }
  return record.flatMap((entry) =>
    differences(entry, today.get(entry.urn))
      .filter((found) => !ACCEPTED.some(({ urn, path }) => urn.test(entry.urn) && path.test(found)))
      .map((found) => `${entry.urn}: ${found.trim()}`),
  );
}

/** Today's run, cut down to the recorded resources, with the guard's memories as they were recorded. */
function stateOf(record: Entry[], run: Run): Run {
  const resources = run.resources.flatMap((resource) => {
    const entry = record.find(({ urn }) => urn === shortUrn(resource.urn));
    const keepers = entry?.inputs?.keepers;
    if (!keepers) return entry ? [resource] : [];
    return [
      { ...resource, inputs: { ...resource.inputs, keepers }, outputs: { ...resource.outputs, keepers } },
    ];
  });
  return { ...run, resources };
}

describe.for(Object.entries(PROGRAMS))("the program %s", ([name, program]) => {
  let run: Run;
  let record: Entry[];
  beforeAll(async () => {
    run = succeeded(await program());
    record = recordOf(name, run);
  });

  it("has the recorded URNs, parents, providers, names, specs, keepers and outputs", () => {
    expect(departures(record, run)).toEqual([]);
  });

  it("passes the guard over the recorded state, and replaces and deletes nothing", async () => {
    const upgraded = succeeded(await program(stateOf(record, run)));
    expect(changesOf(upgraded).filter((change) => /^(replace|delete)/.test(change))).toEqual([]);
  });
});

it("notices a renamed child, a changed Azure name and a new field of a spec", async () => {
  const run = await PROGRAMS["cluster-alone"]!();
  const resources = run.resources.map((resource) => {
    const { urn, type, inputs } = resource;
    if (type.endsWith(":LoadBalancer"))
      return { ...resource, urn: `${urn}-2`, options: { ...resource.options, aliases: [] } };
    if (type.endsWith(":VirtualNetwork"))
      return { ...resource, inputs: { ...inputs, virtualNetworkName: "other" } };
    if (inputs.kind === "NodePool")
      return { ...resource, inputs: { ...inputs, spec: { ...(inputs.spec as object), config: [] } } };
    return resource;
  });
  expect(departures(recordOf("cluster-alone", run), { ...run, resources })).toEqual([
    expect.stringMatching(/LoadBalancer::east: removed$/),
    expect.stringMatching(/VirtualNetwork::east: changed inputs.virtualNetworkName$/),
    expect.stringMatching(/NodePool::east.workers: added inputs.spec.config$/),
  ]);
});
