/** Writing an object's status as a controller does. */
import { isDeepStrictEqual } from "node:util";
import type { Client, Condition, KubeObject } from "./client";

export function now(): string {
  return new Date().toISOString().replace(/\.\d+/, "");
}

/** True unless there is an `error`, which becomes the message. */
export function condition(type: string, error?: string): Condition {
  return error
    ? { type, status: "False", reason: "Blocked", message: error }
    : { type, status: "True", reason: "AsExpected", message: "" };
}

/** Replaces the status, unless that would change nothing. Conditions get their times and generation. */
export async function setStatus(
  client: Client,
  object: KubeObject<unknown, unknown>,
  conditions: readonly Condition[],
  rest: object,
): Promise<void> {
  // Only custom resources' conditions have a generation.
  const observedGeneration = object.apiVersion.includes(".") ? object.metadata.generation : undefined;
  const stamped = conditions.map((entry) => {
    const before = object.status?.conditions?.find(
      ({ type, status }) => type === entry.type && status === entry.status,
    );
    return { ...entry, observedGeneration, lastTransitionTime: before?.lastTransitionTime ?? now() };
  });
  const status: unknown = JSON.parse(JSON.stringify({ ...rest, conditions: stamped }));
  if (isDeepStrictEqual(status, object.status)) return;
  await client.call("PUT", `${await client.pathOf(object)}/status`, { body: { ...object, status } });
}

/** Sets one condition of a custom resource, and leaves the others at the generation that they have. */
export async function setCondition(
  client: Client,
  object: KubeObject<unknown, unknown>,
  wanted: Condition,
): Promise<void> {
  const { generation: observedGeneration, resourceVersion } = object.metadata;
  const all = object.status?.conditions ?? [];
  const before = all.find(({ type }) => type === wanted.type);
  const lastTransitionTime = before?.status === wanted.status ? before.lastTransitionTime : now();
  const stamped = { ...wanted, observedGeneration, lastTransitionTime };
  if (isDeepStrictEqual(stamped, before)) return;
  const conditions = [...all.filter((entry) => entry !== before), stamped];
  await client.patch(object, { metadata: { resourceVersion }, status: { conditions } }, "status");
}
