/** Azure refuses a second assignment of one role on one scope, under any name. */
import * as pulumi from "@pulumi/pulumi";
import { sameId } from "../../model/azure/resource-id";
import { when } from "../../model/schema/problem";
import type { LateScope } from "../azure/scopes";
import { refuse } from "../pulumi/errors";
import type { Grant } from "./grants";

/** By the key that names the assignment. Plain IDs have equal keys if they are equal; the others are compared once known. */
export function distinctGrants(holder: string, grants: readonly Grant[]): Map<string, Grant> {
  const distinct = new Map<string, Grant>();
  for (const { role, scope } of grants) {
    const peers: LateScope[] = grants.flatMap((other) => (other.role.key === role.key ? other.scope : []));
    const id = peers.some(({ isLate }) => isLate) ? settledId(holder, scope, peers) : scope.id;
    distinct.set(`${role.key}.${scope.key}`, { role, scope: { ...scope, id } });
  }
  return distinct;
}

function settledId(holder: string, scope: LateScope, peers: readonly LateScope[]): pulumi.Output<string> {
  const place = peers.findIndex(({ key }) => key === scope.key);
  return pulumi.all([scope.id, pulumi.all(peers.map(({ id }) => id))]).apply(([own, ids]) => {
    const isSame = (index: number): boolean => sameId(ids[index] ?? "", own);
    const namesake = peers.some(({ key }, index) => key === scope.key && !isSame(index));
    // Of two scopes with one ID, the one that has a fallback gives way, or else the later one.
    const taker = peers.find(
      (peer, index) =>
        peer.key !== scope.key &&
        isSame(index) &&
        (!peer.fallbackId === !scope.fallbackId ? index < place : scope.fallbackId),
    );
    refuse([
      ...when(
        namesake,
        holder,
        `has two different scopes under the key "${scope.key}"; give the newer Output a key of its own, as { key: "NAME", id }`,
      ),
      ...when(
        taker && !scope.fallbackId,
        holder,
        `has one scope under the keys "${taker?.key}" and "${scope.key}", and Azure assigns a role there only once; give it in the same form both times`,
      ),
    ]);
    return pulumi.output((taker && scope.fallbackId) ?? own);
  });
}
