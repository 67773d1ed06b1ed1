/** What may not change under a running cluster, and what may change only step by step. */
import * as pulumi from "@pulumi/pulumi";
import type { ChangeGuardArgs, FixedSettings, Sequence } from "../guard/change-guard";
import { keyIdOf, toPkcs1 } from "../../model/oidc/keys";
import { under } from "../../model/schema/problem";
import { broughtKeyOf, keysInUse, stepOf } from "../../model/oidc/rotation";
import type { PoolSettings } from "../../model/cluster/pools/settings";
import { parseKeyUrl, usesVault } from "../../model/cluster/control-plane/rules";
import {
  existingVnetId,
  isCreated,
  networkSubscriptionProblems,
  outboundRuleOf,
  subnetCidrOf,
} from "../../model/cluster/network/rules";
import type { AzureContext } from "../azure/context";
import { valueAt } from "../../model/schema/objects";
import { peek } from "../pulumi/outputs";
import { IMMUTABLE_FIELDS } from "../../model/upstream/hypershift";
import { guestObjectsOf, hasWorkloads, nodeIdentityProblems } from "../../model/cluster/workloads/rules";
import type { CheckedArgs } from "./args";
import { etcdRotationOf, keyVaultOf } from "./etcd-rotation";

type Guarded = CheckedArgs & { readonly azure: AzureContext };

const NEW_CLUSTER = "or build a new cluster beside this one";
const HAND_OVER = "or set it to handOver for one `up` first, so that no live Secret is deleted";
const REMEDIES: Readonly<Record<string, string>> = {
  infraId: "or, if it is derived, whichever of namespace, baseDomain and management.name it follows",
  externalDns: "or keep this cluster off a new external DNS with `externalDns: false`",
  "network.egress.addresses":
    "by naming the deployed number here: unless it is given, it follows the pools' sizes. The load balancer cannot be updated safely",
};

export function guardArgs(guarded: Guarded): ChangeGuardArgs {
  const { cluster, azure, secrets, pathOf } = guarded;
  const { signingKey } = cluster.issuer;
  const fix = (prefix: string, values: Record<string, unknown>, remedy: string): FixedSettings =>
    Object.fromEntries(
      Object.entries(values).map(([key, value]) => [
        key,
        { path: pathOf(prefix + key), value, remedy: REMEDIES[key] ?? remedy },
      ]),
    );

  const pools = Object.entries(cluster.nodePools).map(([key, pool]) => [
    `pool.${key}`,
    fix(`nodePools.${key}.`, poolValues(pool), "or add a new pool and then remove this one"),
  ]);
  const keys = keysInUse(signingKey).published.map((generation) => {
    const brought = broughtKeyOf(signingKey, secrets, generation);
    const value =
      brought === undefined
        ? "a generated key"
        : pulumi.unsecret(pulumi.output(brought).apply((pem) => `the key ${keyIdOf(toPkcs1(pem))}`));
    const path = pathOf(`issuer.signingKey.secrets.${generation}`);
    return [
      `signing-key-${generation}`,
      { key: { path, value, remedy: "and bring in a new key as the next generation" } },
    ];
  });
  const guestObjects = guestObjectsOf(cluster);
  // Passing through handOver drops this memory, and so allows the switch.
  const isSettled = hasWorkloads(cluster) && guestObjects !== "handOver";
  const guest = isSettled ? [["guest", fix("", { guestObjects }, HAND_OVER)]] : [];
  return {
    fixed: fix("", clusterValues(guarded), NEW_CLUSTER),
    parts: Object.fromEntries([...pools, ...keys, ...guest, ...keyVaultOf(guarded)]),
    sequences: sequencesOf(guarded),
    rotation: etcdRotationOf(guarded),
    lateProblems: peek(azure.subscriptionId).then((id) => [
      ...under(pathOf("network"), networkSubscriptionProblems(cluster.network, id)),
      ...under(pathOf("nodeIdentity"), nodeIdentityProblems(cluster.nodeIdentity, id)),
    ]),
    baseline: cluster.rebaseline,
  };
}

function clusterValues({
  cluster,
  layout,
  platform: { facts: platform },
  azure,
}: Guarded): Record<string, unknown> {
  const { network, issuer, encryption } = cluster;
  const rule = outboundRuleOf(network.egress, layout.nodes);
  const hosted = issuer.type === "existing" ? undefined : issuer;
  const isHsm = encryption.type === "existingKey" && parseKeyUrl(encryption.keyUrl).isHsm;
  return {
    subscriptionId: azure.subscriptionId,
    tenantId: azure.tenantId,
    cloud: azure.cloud,
    location: azure.location,
    "management.name": platform.name,
    "dns.baseDomain": platform.baseDomain,
    "dns.resourceGroup": platform.zoneResourceGroup,
    clusterName: layout.name,
    namespace: cluster.namespace,
    infraId: layout.infraId,
    identityLocation: cluster.identityLocation,
    resourceGroup: cluster.resourceGroup,
    identityResourceGroup: cluster.identityResourceGroup,
    identities: cluster.identities ? "your own" : "created",
    // A cluster may move between the two private topologies, unless that changes how its API server is published.
    topology: cluster.topology !== "Public" && layout.externalDnsDomain ? "private" : cluster.topology,
    "privateLink.natSubnetId": layout.natSubnetId,
    externalDns: layout.externalDnsDomain,
    oauth: cluster.oauth,
    availability: cluster.availability,
    fips: cluster.fips,
    capabilities: cluster.capabilities,
    "etcdStorage.size": cluster.etcdStorage.size,
    "etcdStorage.storageClass": cluster.etcdStorage.storageClass,
    "encryption.type": usesVault(encryption) ? (isHsm ? "a Managed HSM key" : "a vault key") : "aescbc",
    "issuer.type": issuer.type ?? "container",
    "issuer.url": issuer.type === "existing" ? issuer.url : undefined,
    "issuer.storageAccount": hosted?.storageAccount,
    "issuer.publishing": hosted?.publishing,
    "network.type": network.type ?? "created",
    "network.vnetId": existingVnetId(network),
    "network.subnetId": network.type === "existingSubnet" ? network.subnetId : undefined,
    "network.securityGroupId": network.securityGroupId,
    "network.privateZoneId": network.privateZoneId,
    // Of a network that was brought, these two only feed the checks.
    "network.vnetCidr": isCreated(network) ? network.vnetCidr : undefined,
    "network.subnetCidr": network.type === "existingSubnet" ? undefined : subnetCidrOf(network),
    "network.clusterCidr": network.clusterCidr,
    "network.hostPrefix": network.hostPrefix,
    "network.serviceCidr": network.serviceCidr,
    "network.egress.type": network.egress.type ?? "loadBalancer",
    "network.egress.addresses": rule?.addresses,
    "network.egress.portsPerNode": rule?.portsPerNode,
    ...overridden(cluster.overrides, IMMUTABLE_FIELDS.HostedCluster),
  };
}

function poolValues({
  arch,
  image,
  upgrade,
  subnetCidr,
  subnetId,
  overrides,
}: PoolSettings): Record<string, unknown> {
  const upgradeType = upgrade.type === "inPlace" ? "inPlace" : "replace or onDelete";
  return {
    arch,
    "upgrade.type": upgradeType,
    // The operator writes the image that it chose into the spec, where no later change of ours can remove it.
    image: "generation" in image ? `the release's ${image.generation} image` : image.type,
    subnetCidr,
    subnetId,
    ...overridden(overrides, IMMUTABLE_FIELDS.NodePool),
  };
}

/** One entry for them all, which is short for the many who override none. */
function overridden(
  overrides: unknown,
  immutable: readonly string[],
): { overrides: Record<string, unknown> } {
  return { overrides: Object.fromEntries(immutable.map((path) => [path, valueAt(overrides, path)])) };
}

function sequencesOf({ cluster: { issuer, encryption }, pathOf }: Guarded): Record<string, Sequence> {
  const { generation, stage } = issuer.signingKey;
  const step = stepOf(issuer.signingKey);
  const signing = {
    path: pathOf("issuer.signingKey"),
    step,
    next: [step - 1, step + 1].filter((other) => other >= 0),
    refusal: `generation ${generation} at stage ${stage} skips a stage, so tokens would be signed by a key that Entra does not know; go through publish, sign and retire, with one finished \`up\` for each`,
  };
  if (encryption.type === "existingKey") return { signing };
  const etcd = {
    path: pathOf("encryption.generation"),
    step: encryption.generation,
    next: [encryption.generation + 1],
    refusal: `${encryption.generation} does not follow the deployed generation, so a key that is still needed would be dropped; raise it by one at a time, with one finished \`up\` for each`,
  };
  return { signing, etcd };
}
