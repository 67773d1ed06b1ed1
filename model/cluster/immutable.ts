/** The values that the guard compares. The settings declare which are immutable; this adds the effective value of derived ones. */
import { storageAccountName } from "../azure/names";
import {
  defaultsTo,
  IGNORES_CASE,
  type ImmutableValue,
  immutableValues,
  type ImmutableValues,
  refined,
  releasedValues,
  UNSET,
} from "../schema/immutable";
import { valueAt } from "../schema/objects";
import { type Late, whenKnown } from "../schema/pending";
import { creationValues, effectiveMachineNetwork, MACHINE_NETWORK } from "./creation";
import { parseKeyUrl } from "./encryption/rules";
import type { EncryptionSettings } from "./encryption/settings";
import type { ClusterLayout } from "./layout";
import { immutableNames } from "./naming/rules";
import { existingVnetId, nodeSubnetCidr, useNatGateway } from "./network/rules";
import { poolSettings, type PoolSettings } from "./pools/settings";
import { clusterSettings } from "./settings";

/** The immutable paths in `spec` whose overrides release 0.1.0 records. They are stored as one text, so their order is a format. */
export const IMMUTABLE_FIELDS = {
  HostedCluster: [
    "infraID",
    "clusterID",
    "issuerURL",
    "services",
    "fips",
    "capabilities",
    "controllerAvailabilityPolicy",
    "olmCatalogPlacement",
    "dns",
    "networking.machineNetwork",
    "networking.clusterNetwork",
    "networking.serviceNetwork",
    "networking.networkType",
    "networking.allocateNodeCIDRs",
    "networking.apiServer.port",
    "networking.apiServer.advertiseAddress",
    "etcd.managementType",
    "etcd.managed.storage",
    "platform.type",
    "platform.azure.location",
    "platform.azure.resourceGroup",
    "platform.azure.vnetID",
    "platform.azure.subnetID",
    "platform.azure.securityGroupID",
    "platform.azure.subscriptionID",
    "platform.azure.private.type",
    "platform.azure.private.privateLink.natSubnetID",
  ],
  NodePool: ["clusterName", "arch", "platform.type", "management.upgradeType", "platform.azure.subnetID"],
} as const;

/** Regions, domains and GUIDs are not among these: they are lower-cased when they are read. */
const CASE_INSENSITIVE = [
  "resourceGroup",
  "identityResourceGroup",
  "dns.resourceGroup",
  "network.vnetId",
  "network.subnetId",
  "network.securityGroupId",
  "network.privateZoneId",
  "privateLink.natSubnetId",
];

export function immutableClusterValues(
  cluster: ClusterLayout,
  login: Readonly<Record<"subscriptionId" | "tenantId", Late<string>>>,
): ImmutableValues {
  const { settings, platform, externalDnsDomain } = cluster;
  const { network, topology } = settings;
  const inherited = {
    ...login,
    cloud: cluster.cloud,
    "management.name": platform.name,
    "dns.baseDomain": platform.baseDomain,
    // A stack of release 0.1.0 has no record of `ownZone`, but it has one of this.
    "dns.resourceGroup": settings.ownZone ? "that of the cluster's ownZone" : platform.zoneResourceGroup,
    clusterName: cluster.name,
    overrides: {
      ...overridden(settings.overrides, IMMUTABLE_FIELDS.HostedCluster),
      [MACHINE_NETWORK]: effectiveMachineNetwork(settings),
    },
  };
  const { issuer } = settings;
  const isAccountPatterned =
    issuer.type !== "existing" && !issuer.storageAccount && cluster.names.storageAccount;
  const effective = {
    ...(isAccountPatterned && { "issuer.storageAccount": cluster.names.storageAccount }),
    location: cluster.location,
    infraId: cluster.infraId,
    identities: settings.identities ? "your own" : "created",
    // A cluster may move between the two private topologies, unless that changes how its API server is published.
    topology: topology !== "Public" && externalDnsDomain ? "private" : topology,
    "privateLink.natSubnetId": cluster.natSubnetId,
    externalDns: externalDnsDomain,
    "encryption.type": kindOfKey(settings.encryption),
    "network.vnetId": existingVnetId(network),
    "network.subnetCidr": network.type === "existingSubnet" ? undefined : nodeSubnetCidr(network),
    "network.egress.addresses": cluster.outboundRule?.addresses,
  };
  const values = { ...releasedValues(inherited), ...immutableValues(clusterSettings, settings, effective) };
  const issuerAccount = whenKnown(login.subscriptionId, (id) =>
    storageAccountName(`oidc${cluster.name}`, id, cluster.identityGroup),
  );
  return refined(
    { ...values, ...immutableNames(cluster) },
    {
      ...Object.fromEntries(CASE_INSENSITIVE.map((key) => [key, IGNORES_CASE])),
      identityLocation: defaultsTo(cluster.location),
      "issuer.storageAccount": {
        ...defaultsTo(issuerAccount),
        ...(isAccountPatterned && { setting: "naming.storageAccount" }),
      },
      ...egressChanges(cluster),
      ...creationValues(settings),
    },
  );
}

/** The outbound rule stays as it was deployed. It can serve fewer nodes, and a NAT gateway takes precedence over it. */
function egressChanges({
  outboundRule,
  settings,
}: ClusterLayout): Record<string, Omit<ImmutableValue, "value">> {
  const { network } = settings;
  const isDerived = !("addresses" in network.egress && network.egress.addresses);
  const hasNoRule = (deployed: string): boolean => !outboundRule || deployed === UNSET;
  const remedy = `as the load balancer cannot be updated. To grow, ${useNatGateway(network)}`;
  return {
    "network.egress.type": {
      accepts: (deployed, current) =>
        deployed === "loadBalancer" && ["natGateway", "existing"].includes(current),
    },
    "network.egress.addresses": {
      accepts: (deployed, current) =>
        hasNoRule(deployed) || (isDerived && Number(current) < Number(deployed)),
      remedy: isDerived ? `by lowering the pools' sizes, which it follows, ${remedy}` : remedy,
    },
    "network.egress.portsPerNode": { accepts: hasNoRule, remedy },
  };
}

export function immutablePoolValues(pool: PoolSettings): ImmutableValues {
  const { image, upgrade, overrides } = pool;
  const effective = {
    "upgrade.type": upgrade.type === "inPlace" ? "inPlace" : "replace or onDelete",
    image:
      "generation" in image
        ? whenKnown(image.generation, (generation) => `the release's ${generation} image`)
        : image.type,
  };
  return {
    ...refined(immutableValues(poolSettings, pool, effective), { subnetId: IGNORES_CASE }),
    ...releasedValues({ overrides: overridden(overrides, IMMUTABLE_FIELDS.NodePool) }),
  };
}

function kindOfKey(encryption: EncryptionSettings): Late<string> {
  if (encryption.type !== "existingKey") return encryption.type === "kms" ? "a vault key" : "aescbc";
  return whenKnown(encryption.keyUrl, (url) =>
    parseKeyUrl(url).isHsm ? "a Managed HSM key" : "a vault key",
  );
}

/** The overridden immutable fields as one value, which is `{}` when there are none. */
function overridden(overrides: unknown, immutable: readonly string[]): Record<string, unknown> {
  return Object.fromEntries(immutable.map((path) => [path, valueAt(overrides, path)]));
}
