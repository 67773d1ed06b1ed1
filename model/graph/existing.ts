/** Which Azure resources a stack creates, and which existing ones it uses. `doctor` checks those, and `rehearse` seeds them. */
import { canonicalId, covers, formatResourceId, parseResourceId, partsOf } from "../azure/resource-id";
import type { ResourceGraph } from "./graph";
import { type Resource, TYPES } from "./resource";

export type Made = Resource & { readonly id: string };

export function madeInAzure({ resources }: ResourceGraph): Made[] {
  return resources.filter(
    (each): each is Made => each.type.startsWith("azure-native:") && !each.external && Boolean(each.id),
  );
}

/** Whether the stack makes this, or something around it. */
export function isMade(graph: ResourceGraph, id: string): boolean {
  return madeInAzure(graph).some((made) => covers(made.id, id));
}

function idsIn(value: unknown): string[] {
  if (typeof value === "string") return parseResourceId(value)?.resourceGroup ? [value] : [];
  return typeof value === "object" ? Object.values(value ?? {}).flatMap(idsIn) : [];
}

/** A resource's group, or for a child the top-level resource around it. */
export function holderOf(id: string): string {
  const parts = partsOf(id);
  const type = parts.names.length > 1 ? parts.type?.split("/", 2).join("/") : undefined;
  return formatResourceId({ ...parts, type });
}

/** The IDs that must exist already: those in any input, and whatever holds the stack's own resources. */
export function existingIds(graph: ResourceGraph): string[] {
  const made = madeInAzure(graph);
  const named = [...made, ...graph.ofType(TYPES.cluster, TYPES.pool)].flatMap(({ inputs }) => idsIn(inputs));
  const holders = made
    .filter(({ type }) => type !== TYPES.assignment)
    .flatMap(({ id }) => idsIn(id).map(holderOf));
  const own = new Set(made.map(({ id }) => id.toLowerCase()));
  const isOwn = (id: string): boolean => [id, holderOf(id)].some((each) => own.has(each.toLowerCase()));
  const distinct = new Map(
    [...named, ...holders].map((id) => [canonicalId(id).toLowerCase(), canonicalId(id)]),
  );
  return [...distinct.values()].filter((id) => !isOwn(id));
}
