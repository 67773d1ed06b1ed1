/** The arguments that a `Cluster` gives each part: its settings, which are not parsed again, and the parts before it. */
import { parseResourceId } from "../../model/azure/resource-id";
import type { PoolSettings } from "../../model/cluster/pools/settings";
import type { ResolvedCluster } from "../../model/cluster/resolve";
import type { ClusterSettings } from "../../model/cluster/settings";
import { isPending, type Late } from "../../model/schema/pending";
import type { Component } from "../../model/upstream/identities";
import type { RoleKey } from "../../model/upstream/roles";
import type { AzureContext } from "../azure/context";
import { scopeFor } from "../azure/scopes";
import type { HostedClusterArgs, WithTopology } from "../hosted/hosted-cluster-args";
import type { NodePoolArgs } from "../hosted/node-pool";
import type { ClusterIdentitiesArgs } from "../identity/cluster-identities";
import { grant, type Grant } from "../identity/grants";
import type { ControlPlaneInputs, NodePoolInputs } from "../inputs.generated";
import type { ClusterNetworkArgs } from "../network/network-args";
import { prechecked } from "../pulumi/arguments";
import type { NodeIdentity } from "../workloads/node-identity";
import type { CheckedArgs } from "./args";
import type { ClusterParts } from "./outputs";

export function networkArgs(cluster: ResolvedCluster, azure: AzureContext): ClusterNetworkArgs {
  const { network, nodePools, resourceGroup, deletionProtection } = cluster.settings;
  const ownSubnets = Object.entries(nodePools).flatMap(([key, { subnetCidr }]) =>
    subnetCidr ? [[key, subnetCidr]] : [],
  );
  return {
    ...prechecked(network),
    azure,
    clusterName: cluster.name,
    infraId: cluster.infraId,
    clusterDomain: cluster.domain,
    resourceGroup,
    nodes: cluster.nodes,
    extraSubnets: Object.fromEntries(ownSubnets),
    deletionProtection,
  };
}

export function identitiesArgs(
  { settings, optionalComponents }: ResolvedCluster,
  trust: ClusterIdentitiesArgs,
  parts: Pick<ClusterParts, "nodeIdentity" | "etcdKey">,
): ClusterIdentitiesArgs {
  return {
    ...trust,
    ...prechecked({ roles: settings.roles, existing: settings.identities }),
    azure: { ...trust.azure, location: settings.identityLocation ?? trust.azure.location },
    optional: optionalComponents,
    disabledCapabilities: settings.capabilities.disabled,
    extraGrants: { ...extraGrants(settings, parts.nodeIdentity), kms: parts.etcdKey.grants },
  };
}

/** Roles on the node identity, and on existing resources that lie outside the scopes of upstream's roles. */
function extraGrants(
  { network, nodePools }: ClusterSettings,
  nodes?: NodeIdentity,
): Partial<Record<Component, readonly Grant[]>> {
  const pools = Object.values(nodePools);
  const on = (role: RoleKey, setting: string, ids: (Late<string> | undefined)[]): Grant[] =>
    ids.flatMap((id) =>
      id && (isPending(id) || parseResourceId(id)) ? [grant(role, scopeFor(id, setting))] : [],
    );
  const encryptionSets = on(
    "reader",
    "encryptionSetId",
    pools.map(({ osDisk }) => osDisk.encryptionSetId),
  );
  const images = on(
    "reader",
    "image",
    pools.map(({ image }) => (image.type === "gallery" ? image.id : undefined)),
  );
  // Writing a subnet takes the right to join its route table.
  const routeTable = [network.egress.type === "routeTable" ? network.egress.routeTableId : undefined];
  return {
    nodePoolManagement: [...encryptionSets, ...images, ...(nodes?.grants.nodePoolManagement ?? [])],
    disk: [...encryptionSets, ...(nodes?.grants.disk ?? [])],
    ingress: on("aroIngress", "privateZoneId", [network.privateZoneId]),
    file: on("aroFile", "routeTableId", routeTable),
    cloudProvider: on("aroCloudController", "routeTableId", routeTable),
  };
}

export function hostedClusterArgs(
  { cluster, platform, pullSecret }: CheckedArgs,
  azure: AzureContext,
  parts: Omit<ClusterParts, "hostedCluster">,
): HostedClusterArgs {
  const { settings, natSubnetId } = cluster;
  const privateLink = natSubnetId && { ...settings.privateLink, natSubnetId };
  return {
    // The rules have ruled out a public cluster with `privateLink`, which the type cannot see.
    ...(prechecked<ControlPlaneInputs, never>({
      ...settings,
      privateLink: privateLink || undefined,
    }) as WithTopology<ControlPlaneInputs>),
    azure,
    clusterName: cluster.name,
    infraId: cluster.infraId,
    pullSecret,
    issuer: parts.issuer,
    identities: parts.identities.refs,
    nodeIdentityId: parts.nodeIdentity?.resourceId,
    network: parts.network,
    etcdKey: parts.etcdKey.ref,
    publicZone: platform.publicZone,
    operator: { version: platform.facts.operatorVersion, ready: platform.ready },
    externalDnsDomain: cluster.externalDnsDomain,
    deletionProtection: settings.deletionProtection,
  };
}

export function poolArgs(poolName: string, pool: PoolSettings, parts: ClusterParts): NodePoolArgs {
  return {
    ...(prechecked(pool) as NodePoolInputs),
    poolName,
    cluster: parts.hostedCluster,
    createdSubnetId: parts.network.extraSubnetIds[poolName],
    lateMachineConfigs: parts.nodeIdentity?.machineConfigs,
  };
}
