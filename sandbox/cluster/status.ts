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
