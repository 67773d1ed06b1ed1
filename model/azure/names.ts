/** A cluster's derived Azure names. These are a stored format: changing one replaces users' resources. */
import { createHash } from "node:crypto";
import { v5 as uuid } from "uuid";
import { NAME_LIMITS } from "../upstream/azure";
import { MAX_INFRA_ID } from "../upstream/hypershift";
import { RESERVED_WORDS } from "../upstream/reserved";

export function shortHash(length: number, ...parts: readonly string[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, length);
}

/** Fits a name to a limit and to letters, digits, `-` and `_`. A name that had to change ends in a hash, so none collide. */
export function fitName(name: string, limit: number): string {
  const safe = name.replace(/[^\w-]/g, "-");
  return safe === name && name.length <= limit ? name : withSuffix(safe, shortHash(8, name), limit);
}

function withSuffix(name: string, suffix: string, limit: number): string {
  return `${name.slice(0, limit - suffix.length - 1).replace(/-+$/, "")}-${suffix}`;
}

export interface ClusterPlace {
  readonly name: string;
  readonly namespace: string;
  readonly management: string;
  readonly baseDomain: string;
}

/** In the shape of upstream's, with a hash where upstream has random characters. */
export function deriveInfraId({ name, namespace, management, baseDomain }: ClusterPlace): string {
  return withSuffix(name, shortHash(5, management, namespace, name, baseDomain), MAX_INFRA_ID);
}

/** Storage accounts are unique in all of Azure, so the subscription goes into the hash. */
export function storageAccountName(label: string, subscriptionId: string, resourceGroup: string): string {
  const hash = shortHash(12, subscriptionId.toLowerCase(), resourceGroup.toLowerCase(), label);
  const prefix = label.toLowerCase().replace(/[^a-z0-9]/g, "");
  return withoutReservedWords(prefix.slice(0, NAME_LIMITS.storageAccount - hash.length) + hash);
}

export function vaultName(label: string, suffix: string): string {
  return withoutReservedWords(
    withSuffix(`kv-${label}`.replace(/[^a-z0-9]+/gi, "-"), suffix, NAME_LIMITS.vault),
  );
}

/** Applied to the finished name, so that only one that Azure would refuse changes: `windows` becomes `win`. */
function withoutReservedWords(name: string): string {
  const shorter = name.replace(RESERVED_WORDS.anywhere, (word) => word.slice(0, 3));
  return shorter === name ? name : withoutReservedWords(shorter);
}

export interface ClusterNames {
  readonly identityGroup: string;
  readonly managedGroup: string;
  readonly vnetGroup: string;
  readonly securityGroupGroup: string;
  readonly vnet: string;
  readonly securityGroup: string;
  identity(purpose: string): string;
}

/** Less than Azure allows, so that the IDs of the resource group's contents fit HyperShift's CRD. */
const MAX_GROUP = 72;

/** Upstream's names, so that its CLI and its guides find what we built. */
export function clusterNames(name: string, infraId: string): ClusterNames {
  return {
    identityGroup: fitName(`${name}-identity-${infraId}`, MAX_GROUP),
    managedGroup: fitName(`${name}-${infraId}`, MAX_GROUP),
    vnetGroup: fitName(`${name}-vnet-${infraId}`, MAX_GROUP),
    securityGroupGroup: fitName(`${name}-nsg-${infraId}`, MAX_GROUP),
    vnet: fitName(`${name}-${infraId}`, NAME_LIMITS.vnet),
    securityGroup: fitName(`${name}-${infraId}-nsg`, NAME_LIMITS.vnet),
    identity: (purpose) => fitName(`${name}-${purpose}-${infraId}`, NAME_LIMITS.identity),
  };
}

/** Azure cannot update a role assignment and refuses a duplicate, so the name derives from its scope, principal and role. */
export function roleAssignmentName(scope: string, principalId: string, roleGuid: string): string {
  return uuid([scope, principalId, roleGuid].join("|").toLowerCase(), uuid.URL);
}

export function roleDefinitionGuid(subscriptionId: string, roleName: string): string {
  return uuid(`${subscriptionId}|${roleName}`.toLowerCase(), uuid.URL);
}
