import { NIL } from "uuid";
import { type ClusterNames, clusterNames, deriveInfraId } from "../azure/names";
import { type Problem, when } from "../schema/problem";
import { formatResourceId, partsOf, RESOURCE_TYPES } from "../azure/resource-id";
import { peakNodes } from "./pools/sizes";
import { usesVault } from "./control-plane/rules";
import type { PlatformFacts } from "../platform/facts";
import { existingVnetId } from "./network/rules";
import { MAX_ID_LENGTHS } from "../upstream/hypershift";
import type { OptionalComponent } from "../upstream/identities";
import type { ClusterSettings } from "./settings";

/** What follows from a cluster's settings and its platform, before any resource exists. */
export interface ClusterLayout {
  readonly name: string;
  readonly infraId: string;
  readonly names: ClusterNames;
  readonly domain: string;
  readonly externalDnsDomain?: string;
  readonly natSubnetId?: string;
  /** The pools' maximum plus surge. */
  readonly nodes: number;
  readonly identityGroup: string;
  /** The groups in which the cluster's identities hold roles, in lower case. */
  readonly groupsWithRoles: readonly string[];
}

export function layoutOf(name: string, cluster: ClusterSettings, platform: PlatformFacts): ClusterLayout {
  const { namespace, network } = cluster;
  const { baseDomain } = platform;
  const infraId =
    cluster.infraId ?? deriveInfraId({ name, namespace, management: platform.name, baseDomain });
  const names = clusterNames(name, infraId);
  const brought = [existingVnetId(network), network.securityGroupId].flatMap((id) =>
    id ? [partsOf(id).resourceGroup] : [],
  );
  const ours = cluster.resourceGroup
    ? [cluster.resourceGroup]
    : [names.managedGroup, names.vnetGroup, names.securityGroupGroup];
  return {
    name,
    infraId,
    names,
    domain: `${name}.${baseDomain}`,
    externalDnsDomain: cluster.externalDns ? platform.externalDnsDomain : undefined,
    natSubnetId:
      cluster.topology === "Public" ? undefined : (cluster.privateLink?.natSubnetId ?? platform.natSubnetId),
    nodes: peakNodes(Object.values(cluster.nodePools)),
    identityGroup: cluster.identityResourceGroup ?? names.persistentGroup,
    groupsWithRoles: [...ours, ...brought, platform.zoneResourceGroup].map((group) => group.toLowerCase()),
  };
}

export function optionalComponents({ topology, encryption }: ClusterSettings): OptionalComponent[] {
  return [
    ...(topology === "Public" ? [] : (["controlPlaneOperator"] as const)),
    ...(usesVault(encryption) ? (["kms"] as const) : []),
  ];
}

/** IDs that would be built from the settings, and that admission would then reject. Brought ones have been checked. */
export function idLengthProblems(
  cluster: ClusterSettings,
  { names, domain }: ClusterLayout,
  platform: PlatformFacts,
): Problem[] {
  const { network, resourceGroup: group } = cluster;
  const built = [
    ["vnet", group ?? names.vnetGroup, existingVnetId(network) ? "" : names.vnet],
    ["securityGroup", group ?? names.securityGroupGroup, network.securityGroupId ? "" : names.securityGroup],
    ["privateZone", group ?? names.managedGroup, network.privateZoneId ? "" : domain],
    ["publicZone", platform.zoneResourceGroup, platform.baseDomain],
  ] as const;
  return built.flatMap(([kind, resourceGroup, own]) => {
    const { length } = formatResourceId({
      subscriptionId: NIL,
      resourceGroup,
      type: RESOURCE_TYPES[kind],
      names: [own],
    });
    const message = `would have ${own} in the group ${resourceGroup}, an ID of ${length} characters where HyperShift takes ${MAX_ID_LENGTHS[kind]}; shorten the cluster's name, the group's or the domain`;
    return when(length > MAX_ID_LENGTHS[kind], "", message);
  });
}
