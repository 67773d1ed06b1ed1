/** Every Azure name that a cluster chooses: from its pattern in `naming`, or else derived. The purposes are a stored format. */
import { clusterNames, type ClusterNames, fitName, shortHash } from "../../azure/names";
import { expandAll, HASH_LENGTH, nameFrom, type Patterns } from "../../azure/patterns";
import { NAME_LIMITS } from "../../upstream/azure";

/** A CredentialsRequest's purpose can be longer than any name, and can hold dots. */
const MAX_PURPOSE = 80;

export interface NamedCluster {
  readonly clusterName: string;
  readonly infraId: string;
  /** Undefined while it is an Output. */
  readonly location?: string;
}

export interface ChosenNames extends ClusterNames {
  /** With all filled in but `{purpose}` and `{random}`. */
  readonly patterns: Patterns;
  readonly natGateway: string;
  readonly peeringToHub: string;
  readonly peeringFromHub: string;
  readonly privateZoneLink: string;
  readonly loginApplication: string;
  /** It and `vault` are undefined without a pattern, as the derived names are not known this early. */
  readonly storageAccount?: string;
  /** It may hold `{random}`. */
  readonly vault?: string;
  customRole(purpose: string): string;
  nodeSubnet(isInOwnVnet: boolean): string;
  poolSubnet(pool: string): string;
  /** `suffix` is one of `addressSuffixes`. */
  publicAddress(suffix: string): string;
}

export function chooseNames(
  { clusterName, infraId, location }: NamedCluster,
  naming?: Patterns,
): ChosenNames {
  const hash = shortHash(HASH_LENGTH, clusterName, infraId);
  const patterns = expandAll(naming, { cluster: clusterName, infraId, location, hash });
  const derived = clusterNames(clusterName, infraId);
  const named = (kind: keyof Patterns, purpose = ""): string | undefined =>
    nameFrom(patterns, kind, fitName(purpose, MAX_PURPOSE));
  return {
    patterns,
    identityGroup: named("resourceGroup", "identity") ?? derived.identityGroup,
    managedGroup: named("resourceGroup", "managed") ?? derived.managedGroup,
    vnetGroup: named("resourceGroup", "vnet") ?? derived.vnetGroup,
    securityGroupGroup: named("resourceGroup", "nsg") ?? derived.securityGroupGroup,
    vnet: named("vnet") ?? derived.vnet,
    securityGroup: named("securityGroup") ?? derived.securityGroup,
    natGateway: named("natGateway") ?? `${infraId}-nat`,
    peeringToHub: named("peering", "to-hub") ?? "hub",
    peeringFromHub: named("peering", "from-hub") ?? derived.vnet,
    privateZoneLink: named("privateZoneLink") ?? derived.vnet,
    loginApplication: named("entraApplication", "login") ?? `${infraId}-login`,
    storageAccount: named("storageAccount", "oidc"),
    vault: named("vault", "etcd"),
    identity: (purpose) => named("identity", purpose) ?? derived.identity(purpose),
    customRole: (purpose) => named("customRole", purpose) ?? derived.identity(purpose),
    nodeSubnet: (isInOwnVnet) => named("subnet", "nodes") ?? (isInOwnVnet ? "default" : infraId),
    poolSubnet: (pool) =>
      named("subnet", `pool-${pool}`) ?? fitName(`${infraId}-${pool}`, NAME_LIMITS.networkResource),
    publicAddress: (suffix) =>
      named("publicAddress", suffix.startsWith("-nat") ? suffix.slice(1) : `egress${suffix}`) ??
      infraId + suffix,
  };
}

/** `name`, `name-2`, `name-3` and so on. */
export function numbered(name: string, count: number): string[] {
  return Array.from({ length: count }, (_, index) => (index === 0 ? name : `${name}-${index + 1}`));
}

export function addressSuffixes(holder: "loadBalancer" | "natGateway", count: number): string[] {
  return numbered(holder === "natGateway" ? "-nat" : "", count);
}

export const NODES_PURPOSE = "nodes";

export function applicationPurpose(application: string): string {
  return `app-${application}`;
}

/** Neither part can hold an underscore, so no two Secrets give one name. */
export function requestPurpose({ namespace, name }: Readonly<Record<"namespace" | "name", string>>): string {
  return `${namespace}_${name}`;
}
