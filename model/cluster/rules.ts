/** Rules that span a cluster's parts. Each part's own are beside it. */
import { overlaps } from "../azure/cidr";
import { isWithinDomain } from "../azure/names";
import { allowTeardown, type Problem, under, when } from "../schema/problem";
import { sameId, vnetIdOf } from "../azure/resource-id";
import { featureProblems, type Versions } from "../openshift/versions";
import { nodePoolName, peakNodes, zonesOf } from "./pools/sizes";
import {
  encryptionProblems,
  hostedClusterProblems,
  natSubnetProblems,
  poolConfigProblems,
  poolProblems,
  publishingProblems,
  versionsOf,
} from "./control-plane/rules";
import { existingIdentityProblems, issuerProblems } from "./identity/rules";
import type { PlatformFacts } from "../platform/facts";
import { existingVnetId, networkProblems, subnetCidrOf, subnetProblems } from "./network/rules";
import { TAGS_PER_RESOURCE } from "../upstream/azure";
import { REQUIRED_COMPONENTS } from "../upstream/identities";
import { scopeProblems, workloadProblems } from "./workloads/rules";
import { idLengthProblems, layoutOf, optionalComponents } from "./resolve";
import type { ClusterSettings } from "./settings";

/** A private cluster's endpoint and its internal router each take an address of the subnet. */
const PRIVATE_ADDRESSES = 2;

export interface Surroundings {
  /** Unknown until a platform in another stack has been read. */
  readonly platform?: PlatformFacts;
  readonly location?: string;
  readonly tags?: Readonly<Record<string, string>>;
  readonly secrets: Readonly<Record<string, unknown>>;
  /** Where relative paths start. The working directory when omitted. */
  readonly baseDir?: string;
}

export function clusterProblems(name: string, cluster: ClusterSettings, around: Surroundings): Problem[] {
  const { platform } = around;
  const versions = versionsOf(cluster, platform?.operatorVersion);
  const pools = Object.values(cluster.nodePools);
  const inMainSubnet = peakNodes(pools.filter((pool) => !pool.subnetCidr && !pool.subnetId));
  const demand = {
    nodes: peakNodes(pools),
    addresses: inMainSubnet + (cluster.topology === "Public" ? 0 : PRIVATE_ADDRESSES),
  };
  const tagCount = Object.keys({ ...around.tags, ...cluster.tags }).length;
  const problems = [
    ...hostedClusterProblems(name, cluster, platform?.operatorVersion),
    ...under(
      "network",
      networkProblems(cluster.network, demand, platform && `${name}.${platform.baseDomain}`),
    ),
    ...under("issuer", issuerProblems(cluster.issuer, around.secrets)),
    ...under("encryption", encryptionProblems(cluster.encryption, versions, platform?.cloud)),
    ...identityProblems(cluster, versions),
    ...under("nodePools", nodePoolProblems(name, cluster, versions)),
    ...workloadProblems(cluster, versions, around.baseDir),
    ...when(
      tagCount > TAGS_PER_RESOURCE,
      "tags",
      `come to ${tagCount} with the stack's, but Azure allows ${TAGS_PER_RESOURCE}; remove some`,
    ),
    ...(platform ? platformFitProblems(name, cluster, platform, around.location ?? platform.location) : []),
  ];
  return allowTeardown(problems, cluster.deletionProtection);
}

function identityProblems(cluster: ClusterSettings, versions: Versions): Problem[] {
  const { identities, issuer } = cluster;
  const rotation =
    issuer.signingKey.generation > 1
      ? featureProblems("signingKeyRotation", "issuer.signingKey.generation", versions)
      : [];
  if (!identities) return rotation;
  const isUrlChosen = issuer.type === "existing" || (issuer.type !== "website" && issuer.storageAccount);
  const needed = [...REQUIRED_COMPONENTS, ...optionalComponents(cluster)];
  return [
    ...rotation,
    ...under("identities", existingIdentityProblems(identities.workloadIdentities, needed)),
    ...when(
      !isUrlChosen,
      "identities",
      "are never changed, so they cannot trust a new issuer; set issuer to type existing, with the URL and key that they trust",
    ),
  ];
}

function nodePoolProblems(name: string, cluster: ClusterSettings, versions: Versions): Problem[] {
  const { network } = cluster;
  const vnetId = existingVnetId(network);
  const taken = Object.entries({
    "network.subnetCidr": subnetCidrOf(network),
    "network.clusterCidr": network.clusterCidr,
    "network.serviceCidr": network.serviceCidr,
  });
  const objectNames = new Map<string, string>();
  return Object.entries(cluster.nodePools).flatMap(([key, pool]) => {
    const { subnetCidr, subnetId } = pool;
    const overlapped = subnetCidr && taken.find(([, range]) => range && overlaps(range, subnetCidr));
    taken.push([`the subnet of pool ${key}`, subnetCidr]);
    const twins = zonesOf(pool).flatMap((zone) => {
      const objectName = nodePoolName(name, key, zone);
      const other = objectNames.get(objectName);
      objectNames.set(objectName, key);
      return when(other, "", `and pool ${other} would both make the NodePool ${objectName}; rename one`);
    });
    return under(key, [
      ...twins,
      ...poolProblems(pool, versions, cluster.acceptBrokenStorage),
      ...poolConfigProblems(pool),
      ...(subnetCidr ? subnetProblems("subnetCidr", subnetCidr, network, peakNodes([pool])) : []),
      ...(overlapped
        ? [
            {
              path: "subnetCidr",
              message: `${subnetCidr} overlaps ${overlapped[0]} (${overlapped[1]}); choose a range outside it`,
            },
          ]
        : []),
      ...when(
        subnetCidr && network.type === "existingSubnet",
        "subnetCidr",
        "would add a subnet to a network that is used as it is; name one of yours with subnetId",
      ),
      ...when(
        subnetId && !sameId(vnetIdOf(subnetId), vnetId ?? ""),
        "subnetId",
        `is not in the cluster's VNet, the only one that HyperShift looks in; ${vnetId ? `use a subnet of ${vnetId}` : "use subnetCidr"}`,
      ),
    ]);
  });
}

function platformFitProblems(
  name: string,
  cluster: ClusterSettings,
  platform: PlatformFacts,
  stackLocation: string,
): Problem[] {
  const layout = layoutOf(name, cluster, platform);
  const { domain, externalDnsDomain, natSubnetId, identityGroup, groupsWithRoles } = layout;
  const { topology, location = stackLocation } = cluster;
  const isPrivate = topology !== "Public";
  return [
    ...idLengthProblems(cluster, layout, platform),
    ...when(
      isPrivate && !platform.privateLink,
      "topology",
      platform.runsOn === "Azure"
        ? `${topology} needs an operator that serves Private Link; set management.privateLink`
        : `${topology} needs a management cluster on Azure, not ${platform.runsOn}; use Public`,
    ),
    ...natSubnetProblems(cluster, natSubnetId),
    ...publishingProblems(cluster, externalDnsDomain),
    ...when(
      isPrivate && location !== platform.location,
      "location",
      `${location} is not the management cluster's ${platform.location}, as Private Link requires; use that region`,
    ),
    ...when(
      externalDnsDomain && isWithinDomain(externalDnsDomain, domain),
      "",
      `has the private zone ${domain}, which would hide the API's name under ${externalDnsDomain}; rename the cluster, or change externalDns.domain`,
    ),
    ...when(
      groupsWithRoles.includes(identityGroup.toLowerCase()),
      "identityResourceGroup",
      `"${identityGroup}" is a group in which the cluster holds roles, so it could rewrite its own issuer; use a separate group`,
    ),
    ...scopeProblems(cluster, layout),
    ...Object.entries(cluster.nodePools).flatMap(([key, { autoscaling }]) =>
      when(
        autoscaling?.min === 0 && !platform.scaleFromZero,
        `nodePools.${key}.autoscaling.min`,
        "is 0, from which this operator cannot scale; set management.scaleFromZero, or use 1",
      ),
    ),
  ];
}
