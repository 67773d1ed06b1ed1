/** Azure resource IDs. Azure ignores their letter case; HyperShift's CRDs do not. */

export const RESOURCE_TYPES = {
  vnet: "Microsoft.Network/virtualNetworks",
  subnet: "Microsoft.Network/virtualNetworks/subnets",
  securityGroup: "Microsoft.Network/networkSecurityGroups",
  routeTable: "Microsoft.Network/routeTables",
  publicZone: "Microsoft.Network/dnszones",
  privateZone: "Microsoft.Network/privateDnsZones",
  diskEncryptionSet: "Microsoft.Compute/diskEncryptionSets",
  identity: "Microsoft.ManagedIdentity/userAssignedIdentities",
  registry: "Microsoft.ContainerRegistry/registries",
  vault: "Microsoft.KeyVault/vaults",
  storageAccount: "Microsoft.Storage/storageAccounts",
} as const;

export type ResourceKind = keyof typeof RESOURCE_TYPES;

export interface ResourceId {
  readonly subscriptionId: string;
  readonly resourceGroup?: string;
  /** Such as `Microsoft.Network/virtualNetworks/subnets`. Absent for a subscription or a group. */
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
    type: written && (Object.values(RESOURCE_TYPES).find((type) => sameId(type, written)) ?? written),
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
