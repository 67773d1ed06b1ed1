import { readManifests } from "../../openshift/manifests";
import { mayBeDeployed, type Problem, when } from "../../schema/problem";
import { partsOf } from "../../azure/resource-id";
import {
  featureProblems,
  minorOf,
  hasFeature,
  parseRelease,
  releaseProblems,
  skewProblems,
  type Versions,
} from "../../openshift/versions";
import { type Cloud, CLOUDS } from "../../upstream/clouds";
import { controlPlaneNamespace, POOL_CONFIG_KINDS } from "../../upstream/hypershift";
import { FEATURES, type OperatorVersion } from "../../upstream/releases";
import type { VaultKey } from "../../upstream/specs";
import type { PoolSettings } from "../pools/settings";
import { vmSizeOf } from "../pools/sizes";
import type { EncryptionSettings, HostedClusterSettings } from "./settings";

const MAX_NAMESPACE = 63;

export function versionsOf(
  { release }: { release: string },
  operator: OperatorVersion | undefined,
): Versions {
  return { guest: parseRelease(release)?.version, operator };
}

export function hostedClusterProblems(
  name: string,
  cluster: HostedClusterSettings,
  operator?: OperatorVersion,
): Problem[] {
  const { topology, privateLink, capabilities, autoscaler, proxy } = cluster;
  const versions = versionsOf(cluster, operator);
  const namespace = controlPlaneNamespace(cluster.namespace, name);
  const both = capabilities.enabled.filter((capability) => capabilities.disabled.includes(capability));
  return [
    ...releaseProblems(versions, cluster.acceptBrokenStorage),
    ...when(
      namespace.length > MAX_NAMESPACE,
      "namespace",
      `makes the control plane's namespace ${namespace}, longer than ${MAX_NAMESPACE} characters; shorten it, or the cluster's name`,
    ),
    ...(topology === "Public"
      ? when(
          privateLink,
          "privateLink",
          "contradicts the Public topology; remove it, or set topology to Private or PublicAndPrivate",
        )
      : featureProblems("privateLink", "topology", versions)),
    ...(cluster.oauth === "LoadBalancer" ? featureProblems("oauthLoadBalancer", "oauth", versions) : []),
    ...(cluster.monitoring ? featureProblems("monitoring", "monitoring", versions) : []),
    ...when(
      both.length > 0,
      "capabilities.disabled",
      `${both.join(", ")} is also enabled; keep it in one list`,
    ),
    ...when(
      capabilities.disabled.includes("Ingress") && !capabilities.disabled.includes("Console"),
      "capabilities.disabled",
      "has Ingress, which the console needs; disable Console too",
    ),
    ...when(
      autoscaler?.scaling === "ScaleUpOnly" && autoscaler.scaleDown,
      "autoscaler.scaleDown",
      "contradicts scaling ScaleUpOnly; remove one of them",
    ),
    ...when(
      proxy && !proxy.httpProxy && !proxy.httpsProxy,
      "proxy",
      "names no proxy; set httpProxy or httpsProxy, or remove it",
    ),
    ...when(
      proxy?.httpProxy?.startsWith("https:"),
      "proxy.httpProxy",
      `"${proxy?.httpProxy}" must start with http://, as OpenShift requires; correct it`,
    ),
  ];
}

/** The CRD rejects an empty `privateLink`, and the operator's own NAT subnet assumes 10.0.0.0/16 and is never deleted. */
export function natSubnetProblems(
  { topology }: HostedClusterSettings,
  natSubnetId: string | undefined,
): Problem[] {
  return when(
    topology !== "Public" && !natSubnetId,
    "privateLink.natSubnetId",
    `is missing, and a ${topology} cluster needs a NAT subnet; set management.privateLink.natSubnet, or name one here`,
  );
}

/** Private topologies that never come up. Whoever overrides `services` names the hosts, and serves their DNS. */
export function publishingProblems(
  cluster: HostedClusterSettings,
  externalDnsDomain: string | undefined,
): Problem[] {
  if (externalDnsDomain || cluster.overrides?.services) return [];
  const versions = versionsOf(cluster, undefined);
  const remedy = "set management.externalDns, and leave the cluster's externalDns on";
  return mayBeDeployed([
    ...when(
      cluster.topology === "PublicAndPrivate",
      "topology",
      `PublicAndPrivate needs external DNS, or nodes dial a port that the private router lacks and none can join; ${remedy}`,
    ),
    ...when(
      cluster.topology === "Private" && !hasFeature("privateWithoutExternalDns", versions),
      "topology",
      `Private needs external DNS on ${versions.guest}, whose control plane never starts without a host name; use ${FEATURES.privateWithoutExternalDns.guest} or later, or ${remedy}`,
    ),
  ]);
}

export function poolProblems(pool: PoolSettings, cluster: Versions, acceptBrokenStorage = true): Problem[] {
  const { autoscaling, osDisk, upgrade, arch, image } = pool;
  const own = pool.release && parseRelease(pool.release);
  const vmSize = vmSizeOf(pool);
  const isArmSize = /\d[a-z]*p[a-z]*(_|$)/.test(vmSize);
  return [
    ...(own
      ? [
          ...releaseProblems({ guest: own.version }, acceptBrokenStorage),
          ...skewProblems(own.version, cluster.guest),
        ]
      : []),
    ...when(
      autoscaling && autoscaling.min > autoscaling.max,
      "autoscaling.min",
      `${autoscaling?.min} is above max ${autoscaling?.max}; lower it`,
    ),
    ...(autoscaling?.min === 0 ? featureProblems("scaleFromZero", "autoscaling.min", cluster) : []),
    ...when(
      isArmSize !== (arch === "arm64"),
      "vmSize",
      `${vmSize} is ${isArmSize ? "an" : "not an"} Arm size, but arch is ${arch}, so no node would boot; change one of them`,
    ),
    ...when(
      arch === "arm64" && "generation" in image && image.generation === "Gen1",
      "image.generation",
      "Gen1 has no Arm images; use Gen2",
    ),
    ...when(
      osDisk.ephemeral && osDisk.type && osDisk.type !== "Standard_LRS",
      "osDisk.type",
      `${osDisk.type} cannot be ephemeral; use Standard_LRS, or remove type`,
    ),
    ...when(
      osDisk.ephemeral && osDisk.encryptionSetId,
      "osDisk.encryptionSetId",
      "cannot apply to an ephemeral disk; remove it, and set encryptionAtHost",
    ),
    ...when(
      "maxSurge" in upgrade &&
        [upgrade.maxSurge, upgrade.maxUnavailable].every((count) => parseInt(String(count)) === 0),
      "upgrade.maxSurge",
      "is 0, as is maxUnavailable, so no update could ever start; raise one of them",
    ),
  ];
}

export function poolConfigProblems(pool: PoolSettings): Problem[] {
  return mayBeDeployed([
    ...configKindProblems(pool, "machineConfigs"),
    ...configKindProblems(pool, "tuningConfigs"),
  ]);
}

function configKindProblems(pool: PoolSettings, setting: keyof typeof POOL_CONFIG_KINDS): Problem[] {
  const allowed: readonly string[] = POOL_CONFIG_KINDS[setting];
  return Object.entries(pool[setting]).flatMap(([key, text]) => {
    const read = readManifests(text);
    const kinds = "objects" in read ? read.objects.map(({ kind }) => kind) : [];
    const others = [...new Set(kinds)].filter((kind) => !allowed.includes(kind));
    return when(
      others.length > 0,
      `${setting}.${key}`,
      `holds ${others.join(", ")}, which HyperShift does not take here, so the pool would stall; use only ${allowed.join(", ")}`,
    );
  });
}

export function parseKeyUrl(keyUrl: string): VaultKey & { readonly isHsm: boolean; readonly suffix: string } {
  const { hostname, pathname } = new URL(keyUrl);
  const [keyVaultName = "", ...suffix] = hostname.split(".");
  const [, , keyName = "", keyVersion = ""] = pathname.split("/");
  return { keyVaultName, keyName, keyVersion, isHsm: suffix[0] === "managedhsm", suffix: suffix.join(".") };
}

export function usesVault({ type }: EncryptionSettings): boolean {
  return type === "kms" || type === "existingKey";
}

export function encryptionProblems(
  encryption: EncryptionSettings,
  versions: Versions,
  cloud?: Cloud,
): Problem[] {
  const kms = usesVault(encryption) ? featureProblems("kms", "type", versions) : [];
  if (encryption.type !== "existingKey") {
    // The guard judges the patch level, as only it can tell a rotation from a key that a cluster already has.
    const isOfItsMinor = minorOf(versions.guest ?? "") === minorOf(FEATURES.etcdKeyRotation.guest);
    const judged = isOfItsMinor ? { operator: versions.operator } : versions;
    return [
      ...kms,
      ...(encryption.generation > 1 ? featureProblems("etcdKeyRotation", "generation", judged) : []),
    ];
  }
  const { vaultId, keyUrl, previousKeyUrl } = encryption;
  const { isHsm, keyVaultName, suffix } = parseKeyUrl(keyUrl);
  const expected = cloud && CLOUDS[cloud].vaultSuffix.replace(/^vault/, isHsm ? "managedhsm" : "vault");
  const vault = vaultId && partsOf(vaultId).name.toLowerCase();
  return [
    ...kms,
    ...(isHsm ? featureProblems("managedHsm", "keyUrl", versions) : []),
    ...when(
      expected && suffix !== expected,
      "keyUrl",
      `"${keyUrl}" is not in ${cloud}; use a key under ${expected}`,
    ),
    ...when(
      !isHsm && !vault,
      "vaultId",
      `is missing; give what \`az keyvault show -n ${keyVaultName} --query id\` prints`,
    ),
    ...when(
      vault && vault !== keyVaultName,
      "vaultId",
      `names the vault ${vault}, but keyUrl is in ${keyVaultName}; correct one of them`,
    ),
    ...when(
      previousKeyUrl?.toLowerCase() === keyUrl.toLowerCase(),
      "previousKeyUrl",
      "is keyUrl itself; name the key that was active before, or remove it",
    ),
    ...when(
      previousKeyUrl && new URL(previousKeyUrl).host !== new URL(keyUrl).host,
      "previousKeyUrl",
      "must be in the same vault as keyUrl, as HyperShift requires; to move to another vault, remove it",
    ),
  ];
}
