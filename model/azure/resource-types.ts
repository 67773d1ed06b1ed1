/**
 * The Azure resource types that this library creates or refers to, for the mocks, the sandbox, the policy pack and doctor.
 * Sources: @pulumi/azure-native 3.28; its provider's gen/replacement.go; Azure's REST API reference.
 */
import { mapValues } from "../schema/objects";
import { VAULT_API_VERSION } from "../upstream/azure";

interface Row {
  /** azure-native's type token, without the package's name. */
  readonly token: string;
  /** The ID, in the letter case that Azure answers with. A change of any `{input}` in it forces a replacement. */
  readonly path: string;
  /** azure-native's default API version. */
  readonly apiVersion: string;
  /** The version that doctor reads with, where the default is a preview or is being retired. */
  readonly stableVersion?: string;
  /** Whether it has a location, which the provider fills in when none is given. */
  readonly located?: true;
  /** Further inputs that force a replacement. */
  readonly replaceOn?: readonly string[];
  /** The provider's name for one that is given none. By default, the Pulumi name with a random suffix. */
  readonly autoName?: "guid" | "pulumiName";
  /** Child resources that are also lists in this one, so that a PUT replaces them all. */
  readonly childLists?: readonly string[];
  /** Child lists that the provider keeps in an update when they are left unset. */
  readonly keptLists?: readonly string[];
  /** Whether the SDK keeps the body's `properties` as one input, or output too, rather than spreading it. */
  readonly nested?: "inputs" | "both";
}

export const SUBSCRIPTION_PATH = "/subscriptions/{subscriptionId}";
const GROUP = `${SUBSCRIPTION_PATH}/resourceGroups/{resourceGroupName}`;
const ACCOUNT = `${GROUP}/providers/Microsoft.Storage/storageAccounts/{accountName}`;
const CONTAINER = `${ACCOUNT}/blobServices/default/containers/{containerName}`;
const IDENTITY = `${GROUP.replace("Groups", "groups")}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/{resourceName}`;
const NETWORK = `${GROUP}/providers/Microsoft.Network`;
const VNET = `${NETWORK}/virtualNetworks/{virtualNetworkName}`;
const PRIVATE_ZONE = `${NETWORK}/privateDnsZones/{privateZoneName}`;
const VAULT = `${GROUP}/providers/Microsoft.KeyVault/vaults/{vaultName}`;

const located = true;
/** Has a location, and is replaced when that changes. */
const regional = { located, replaceOn: ["location"] } as const;
const resources = { apiVersion: "2024-03-01", nested: "both" } as const;
const storage = { apiVersion: "2024-01-01" };
const identities = { apiVersion: "2023-01-31" };
const network = { apiVersion: "2024-05-01" };
const dns = {
  apiVersion: "2023-07-01-preview",
  stableVersion: "2018-05-01",
  autoName: "pulumiName",
} as const;
const privateDns = { apiVersion: "2024-06-01", located } as const;
const vaults = { apiVersion: "2024-11-01", stableVersion: VAULT_API_VERSION };

const ROWS = {
  group: { ...resources, ...regional, token: "resources:ResourceGroup", path: GROUP },
  deployment: {
    ...resources,
    token: "resources:Deployment",
    path: `${GROUP}/providers/Microsoft.Resources/deployments/{deploymentName}`,
  },
  storageAccount: {
    ...storage,
    token: "storage:StorageAccount",
    path: ACCOUNT,
    located,
    replaceOn: ["location", "isHnsEnabled"],
  },
  blobService: {
    ...storage,
    token: "storage:BlobServiceProperties",
    path: `${ACCOUNT}/blobServices/{blobServicesName}`,
  },
  container: { ...storage, token: "storage:BlobContainer", path: CONTAINER, autoName: "pulumiName" },
  blob: {
    ...storage,
    token: "storage:Blob",
    path: `${CONTAINER}/blobs/{blobName}`,
    autoName: "pulumiName",
    replaceOn: ["source", "contentMd5", "type"],
  },
  website: { ...storage, token: "storage:StorageAccountStaticWebsite", path: `${ACCOUNT}/staticWebsite` },
  identity: { ...identities, ...regional, token: "managedidentity:UserAssignedIdentity", path: IDENTITY },
  credential: {
    ...identities,
    token: "managedidentity:FederatedIdentityCredential",
    path: `${IDENTITY}/federatedIdentityCredentials/{federatedIdentityCredentialResourceName}`,
  },
  assignment: {
    token: "authorization:RoleAssignment",
    path: "{scope}/providers/Microsoft.Authorization/roleAssignments/{roleAssignmentName}",
    apiVersion: "2022-04-01",
    autoName: "guid",
    replaceOn: ["principalId"],
  },
  roleDefinition: {
    token: "authorization:RoleDefinition",
    path: "{scope}/providers/Microsoft.Authorization/roleDefinitions/{roleDefinitionId}",
    apiVersion: "2022-05-01-preview",
    stableVersion: "2022-04-01",
    autoName: "guid",
  },
  vnet: {
    ...network,
    ...regional,
    token: "network:VirtualNetwork",
    path: VNET,
    childLists: ["subnets", "virtualNetworkPeerings"],
    keptLists: ["subnets", "virtualNetworkPeerings"],
  },
  subnet: { ...network, token: "network:Subnet", path: `${VNET}/subnets/{subnetName}` },
  peering: {
    ...network,
    token: "network:VirtualNetworkPeering",
    path: `${VNET}/virtualNetworkPeerings/{virtualNetworkPeeringName}`,
  },
  securityGroup: {
    ...network,
    token: "network:NetworkSecurityGroup",
    path: `${NETWORK}/networkSecurityGroups/{networkSecurityGroupName}`,
    located,
    childLists: ["securityRules"],
    keptLists: ["securityRules"],
  },
  address: {
    ...network,
    token: "network:PublicIPAddress",
    path: `${NETWORK}/publicIPAddresses/{publicIpAddressName}`,
    located,
    replaceOn: ["location", "publicIPAddressVersion", "publicIPPrefix", "sku"],
  },
  loadBalancer: {
    ...network,
    token: "network:LoadBalancer",
    path: `${NETWORK}/loadBalancers/{loadBalancerName}`,
    located,
    childLists: [
      "frontendIPConfigurations",
      "backendAddressPools",
      "loadBalancingRules",
      "probes",
      "inboundNatRules",
      "outboundRules",
    ],
    keptLists: ["backendAddressPools", "inboundNatRules"],
  },
  natGateway: {
    ...network,
    token: "network:NatGateway",
    path: `${NETWORK}/natGateways/{natGatewayName}`,
    located,
  },
  routeTable: {
    ...network,
    token: "network:RouteTable",
    path: `${NETWORK}/routeTables/{routeTableName}`,
    located,
  },
  publicZone: { ...dns, ...regional, token: "dns:Zone", path: `${NETWORK}/dnszones/{zoneName}` },
  recordSet: {
    ...dns,
    token: "dns:RecordSet",
    path: `${NETWORK}/dnszones/{zoneName}/{recordType}/{relativeRecordSetName}`,
  },
  privateZone: { ...privateDns, token: "privatedns:PrivateZone", path: PRIVATE_ZONE, autoName: "pulumiName" },
  privateRecordSet: {
    apiVersion: privateDns.apiVersion,
    token: "privatedns:PrivateRecordSet",
    path: `${PRIVATE_ZONE}/{recordType}/{relativeRecordSetName}`,
  },
  zoneLink: {
    ...privateDns,
    token: "privatedns:VirtualNetworkLink",
    path: `${PRIVATE_ZONE}/virtualNetworkLinks/{virtualNetworkLinkName}`,
  },
  vault: { ...vaults, token: "keyvault:Vault", path: VAULT, located, nested: "both" },
  key: { ...vaults, token: "keyvault:Key", path: `${VAULT}/keys/{keyName}`, nested: "inputs" },
  diskEncryptionSet: {
    token: "compute:DiskEncryptionSet",
    path: `${GROUP}/providers/Microsoft.Compute/diskEncryptionSets/{diskEncryptionSetName}`,
    apiVersion: "2024-03-02",
    located,
  },
  registry: {
    token: "containerregistry:Registry",
    path: `${GROUP}/providers/Microsoft.ContainerRegistry/registries/{registryName}`,
    apiVersion: "2023-01-01-preview",
    stableVersion: "2023-07-01",
    located,
  },
  workspace: {
    token: "operationalinsights:Workspace",
    path: `${GROUP}/providers/Microsoft.OperationalInsights/workspaces/{workspaceName}`,
    apiVersion: "2023-09-01",
    located,
  },
  diagnosticSetting: {
    token: "monitor:DiagnosticSetting",
    path: "{resourceUri}/providers/Microsoft.Insights/diagnosticSettings/{name}",
    apiVersion: "2021-05-01-preview",
  },
} satisfies Record<string, Row>;

export type AzureKind = keyof typeof ROWS;

export interface AzureType extends Row {
  /** Absent for a type that the table lacks. */
  readonly kind?: AzureKind;
}

export const AZURE_TYPES = mapValues(ROWS, (row: Row, kind): AzureType => ({ ...row, kind }));
export const TYPE_TOKENS = mapValues(ROWS, ({ token }: Row) => `azure-native:${token}`);
/** Resource Manager's names, such as `Microsoft.Network/virtualNetworks/subnets`. */
export const RESOURCE_TYPES = mapValues(ROWS, ({ path }: Row) => resourceTypeIn(path));

/** The type of what an ID names. For an extension resource, such as a role assignment, that is not its scope's. */
export function resourceTypeIn(id: string): string {
  const [, namespace, rest = ""] = /^.*\/providers\/([^/]+)\/(.+)$/i.exec(id) ?? [];
  if (!namespace) return "Microsoft.Resources/resourceGroups";
  return [namespace, ...rest.split("/").filter((_, index) => index % 2 === 0)].join("/");
}

const BY_TOKEN = new Map(Object.values(AZURE_TYPES).map((type) => [`azure-native:${type.token}`, type]));

/** The provider also serves each type in every API version, under tokens such as `keyvault/v20260201:Vault`. */
export function findAzureType(token: string): AzureType | undefined {
  const [version = "", ...parts] = /\/v(\d{4})(\d\d)(\d\d)(preview)?(?=:)/.exec(token) ?? [];
  const type = BY_TOKEN.get(token.replace(version, ""));
  return type && version ? { ...type, apiVersion: parts.filter(Boolean).join("-") } : type;
}

/** The API version to read an ID or a list with: that of its top-level type, or else of its resource provider. */
export function apiVersionFor(path: string): string {
  const prefix = (id: string, levels: number): string =>
    resourceTypeIn(id).toLowerCase().split("/", levels).join();
  const [type = AZURE_TYPES.group] = [2, 1].flatMap((levels) =>
    Object.values(AZURE_TYPES).filter((each) => prefix(each.path, levels) === prefix(path, levels)),
  );
  return type.stableVersion ?? type.apiVersion;
}
