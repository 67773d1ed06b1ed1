import { parseResourceId } from "../../model/azure/resource-id";
import { type Grant, grant } from "../identity/grants";
import { scopeAt } from "../azure/context";
import type { Component } from "../../model/upstream/identities";
import type { RoleKey } from "../../model/upstream/roles";
import type { NodeIdentity } from "../workloads/node-identity";
import type { ClusterSettings } from "../../model/cluster/settings";

export type GrantsByComponent = Partial<Record<Component, readonly Grant[]>>;

/** Roles on the node identity, and on things that the user brought, which lie outside the scopes of upstream's roles. */
export function extraGrantsOf(
  { network, nodePools }: ClusterSettings,
  nodes?: NodeIdentity,
): GrantsByComponent {
  const pools = Object.values(nodePools);
  const on = (role: RoleKey, ids: (string | undefined)[]): Grant[] =>
    ids.flatMap((id) => (id && parseResourceId(id) ? [grant(role, scopeAt(id))] : []));
  const encryptionSets = on(
    "reader",
    pools.map(({ osDisk }) => osDisk.encryptionSetId),
  );
  const images = on(
    "reader",
    pools.map(({ image }) => (image.type === "gallery" ? image.id : undefined)),
  );
  // Writing a subnet takes the right to join its route table.
  const routeTable = [network.egress.type === "routeTable" ? network.egress.routeTableId : undefined];
  return {
    nodePoolManagement: [...encryptionSets, ...images, ...(nodes?.grants.nodePoolManagement ?? [])],
    disk: [...encryptionSets, ...(nodes?.grants.disk ?? [])],
    ingress: on("aroIngress", [network.privateZoneId]),
    file: on("aroFile", routeTable),
    cloudProvider: on("aroCloudController", routeTable),
  };
}
