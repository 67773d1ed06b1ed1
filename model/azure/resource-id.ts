/** Azure resource IDs. Azure ignores their letter case; HyperShift's CRDs do not. */
import { type AzureKind, RESOURCE_TYPES } from "./resource-types";

export { RESOURCE_TYPES, type AzureKind as ResourceKind };

/** The types whose letter case is corrected. Adding one would change the scopes of deployed role assignments. */
const CASE_CORRECTED = (
  [
    "vnet",
    "subnet",
    "securityGroup",
    "routeTable",
    "publicZone",
    "privateZone",
    "diskEncryptionSet",
    "identity",
    "registry",
    "vault",
    "storageAccount",
  ] as const
).map((kind) => RESOURCE_TYPES[kind]);

export interface ResourceId {
  readonly subscriptionId: string;
  readonly resourceGroup?: string;
  /** Such as `Microsoft.Network/virtualNetworks/subnets`. Undefined for a subscription or a resource group. */
  readonly type?: string;
  /** One name for each level of `type`. */
  readonly names: readonly string[];
}

export const GUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const ID =
  /^\/?subscriptions\/([^/]+)(?:\/resourcegroups\/([\p{L}\d_().-]+))?(?:\/providers\/([\w.]+)((?:\/\w+\/[^/\s?#]+)+))?\/*$/iu;

/** Reads an ID as the portal or `az` prints it. Undefined when the text is not one. */
export function parseResourceId(text: string): ResourceId | undefined {
  const [, subscription, resourceGroup, provider, rest = ""] = ID.exec(text.trim()) ?? [];
  if (subscription === undefined || !GUID.test(subscription)) return undefined;
  const segments = rest.split("/").slice(1);
  const written = provider && [provider, ...segments.filter((_, index) => index % 2 === 0)].join("/");
  return {
    subscriptionId: subscription.toLowerCase(),
    resourceGroup,
    type: written && (CASE_CORRECTED.find((type) => sameId(type, written)) ?? written),
    names: segments.filter((_, index) => index % 2 === 1),
  };
}

export function formatResourceId({ subscriptionId, resourceGroup, type, names }: ResourceId): string {
  const [provider, ...levels] = type?.split("/") ?? [];
  return [
    `/subscriptions/${subscriptionId}`,
    ...(resourceGroup ? ["resourceGroups", resourceGroup] : []),
    ...(provider ? ["providers", provider] : []),
    ...levels.flatMap((level, index) => [level, names[index]]),
  ].join("/");
}

/** The parts of an ID that is already known to name something in a resource group. */
export function partsOf(id: string): ResourceId & { readonly resourceGroup: string; readonly name: string } {
  const parsed = parseResourceId(id);
  if (!parsed?.resourceGroup) throw new Error(`"${id}" is not the ID of anything in a resource group`);
  return {
    ...parsed,
    resourceGroup: parsed.resourceGroup,
    name: parsed.names.at(-1) ?? parsed.resourceGroup,
  };
}

/** The form that the CRDs' patterns accept. */
export function canonicalId(id: string): string {
  return formatResourceId(partsOf(id));
}

export function groupIdOf(id: string): string {
  return formatResourceId({ ...partsOf(id), type: undefined });
}

/** `/subscriptions/GUID`, for any ID in it. */
export function subscriptionScopeOf(id: string): string {
  return id.split("/", 3).join("/");
}

export function vnetIdOf(subnetId: string): string {
  return formatResourceId({ ...partsOf(subnetId), type: RESOURCE_TYPES.vnet });
}

export function sameId(left: string, right: string): boolean {
  return left.toLowerCase() === right.toLowerCase();
}

/** Whether a role held on `scope` applies to `id`. */
export function covers(scope: string, id: string): boolean {
  return `${id}/`.toLowerCase().startsWith(`${scope.replace(/\/+$/, "")}/`.toLowerCase());
}
