/**
 * The azure-native resources that this library uses: the one table behind the mocks and the sandbox.
 * Sources: @pulumi/azure-native 3.28; its provider's gen/replacement.go; Azure's REST API reference.
 */
import type { CloudFacts } from "../../model/upstream/clouds";
import { valueAt, type Properties } from "../values";
import { guid, hex, type Entropy } from "./entropy";

export interface Creation {
  readonly name: string;
  /** The names in the ID below the resource group, outermost first. */
  readonly names: readonly string[];
  readonly tenantId: string;
  readonly cloud: CloudFacts;
  readonly entropy: Entropy;
}

export interface AzureType {
  /** The ID, in the letter case that Azure answers with. Each `{input}` in it forces a replacement. */
  readonly path: string;
  readonly apiVersion: string;
  /** Whether it has a location, which the provider fills in when none is given. */
  readonly located?: true;
  /** Further inputs that force a replacement. */
  readonly replaceOn?: readonly string[];
  /** Child lists that an update keeps when they are left unset. */
  readonly keptLists?: readonly string[];
  /** Whether the SDK keeps the body's `properties` as one input rather than spreading it. */
  readonly nested?: "inputs" | "both";
  /** The properties that Azure makes up at creation. */
  computed?(creation: Creation): Properties;
}

const GROUP = "/subscriptions/{subscriptionId}/resourceGroups/{resourceGroupName}";
const ACCOUNT = `${GROUP}/providers/Microsoft.Storage/storageAccounts/{accountName}`;
const CONTAINER = `${ACCOUNT}/blobServices/default/containers/{containerName}`;
const IDENTITY = `${GROUP.replace("Groups", "groups")}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/{resourceName}`;
const NETWORK = `${GROUP}/providers/Microsoft.Network`;
const VNET = `${NETWORK}/virtualNetworks/{virtualNetworkName}`;
const VAULT = `${GROUP}/providers/Microsoft.KeyVault/vaults/{vaultName}`;

const provisioned = { provisioningState: "Succeeded" };
const network = {
  apiVersion: "2024-05-01",
  computed: ({ entropy }: Creation) => ({ ...provisioned, resourceGuid: guid(entropy, "resourceGuid") }),
};

const DEFAULT_VAULT: AzureType = {
  path: VAULT,
  apiVersion: "2024-11-01",
  located: true,
  nested: "both",
  computed: ({ name, cloud }) => ({ ...provisioned, vaultUri: `https://${name}.${cloud.vaultSuffix}/` }),
};
export const DEFAULT_KEY: AzureType = {
  path: `${VAULT}/keys/{keyName}`,
  apiVersion: "2024-11-01",
  nested: "inputs",
  computed: ({ names: [vault], name, cloud, entropy }) => {
    const keyUri = `https://${vault}.${cloud.vaultSuffix}/keys/${name}`;
    return { keyUri, keyUriWithVersion: `${keyUri}/${hex(entropy, "version", 32)}` };
  },
};

const TYPES: Record<string, AzureType> = {
  "resources:ResourceGroup": {
    path: GROUP,
    apiVersion: "2024-03-01",
    located: true,
    replaceOn: ["location"],
    nested: "both",
    computed: () => provisioned,
  },
  "resources:Deployment": {
    path: `${GROUP}/providers/Microsoft.Resources/deployments/{deploymentName}`,
    apiVersion: "2024-03-01",
    nested: "both",
    computed: () => provisioned,
  },
  "storage:StorageAccount": {
    path: ACCOUNT,
    apiVersion: "2024-01-01",
    located: true,
    replaceOn: ["location", "isHnsEnabled"],
    computed: ({ name, cloud, entropy }) => ({
      ...provisioned,
      primaryEndpoints: {
        blob: `https://${name}.blob.${cloud.storageSuffix}/`,
        web: `https://${name}.z${1 + (entropy("zone", 1).readUInt8() % 40)}.web.${cloud.storageSuffix}/`,
      },
    }),
  },
  "storage:BlobContainer": { path: CONTAINER, apiVersion: "2024-01-01" },
  "storage:Blob": {
    path: `${CONTAINER}/blobs/{blobName}`,
    apiVersion: "2024-01-01",
    replaceOn: ["source", "contentMd5", "type"],
    computed: ({ names: [account, , container], name, cloud }) => ({
      url: `https://${account}.blob.${cloud.storageSuffix}/${container}/${name}`,
    }),
  },
  "storage:StorageAccountStaticWebsite": {
    path: `${ACCOUNT}/staticWebsite`,
    apiVersion: "2024-01-01",
    computed: () => ({ containerName: "$web" }),
  },
  "managedidentity:UserAssignedIdentity": {
    path: IDENTITY,
    apiVersion: "2023-01-31",
    located: true,
    replaceOn: ["location"],
    computed: ({ entropy, tenantId }) => ({
      clientId: guid(entropy, "clientId"),
      principalId: guid(entropy, "principalId"),
      tenantId,
    }),
  },
  "managedidentity:FederatedIdentityCredential": {
    path: `${IDENTITY}/federatedIdentityCredentials/{federatedIdentityCredentialResourceName}`,
    apiVersion: "2023-01-31",
  },
  "authorization:RoleAssignment": {
    path: "{scope}/providers/Microsoft.Authorization/roleAssignments/{roleAssignmentName}",
    apiVersion: "2022-04-01",
    replaceOn: ["principalId"],
  },
  "authorization:RoleDefinition": {
    path: "{scope}/providers/Microsoft.Authorization/roleDefinitions/{roleDefinitionId}",
    apiVersion: "2022-05-01-preview",
  },
  "network:VirtualNetwork": {
    ...network,
    path: VNET,
    located: true,
    replaceOn: ["location"],
    keptLists: ["subnets", "virtualNetworkPeerings"],
  },
  "network:Subnet": { ...network, path: `${VNET}/subnets/{subnetName}`, computed: () => provisioned },
  "network:VirtualNetworkPeering": {
    ...network,
    path: `${VNET}/virtualNetworkPeerings/{virtualNetworkPeeringName}`,
  },
  "network:NetworkSecurityGroup": {
    ...network,
    path: `${NETWORK}/networkSecurityGroups/{networkSecurityGroupName}`,
    located: true,
    keptLists: ["securityRules"],
  },
  "network:PublicIPAddress": {
    ...network,
    path: `${NETWORK}/publicIPAddresses/{publicIpAddressName}`,
    located: true,
    replaceOn: ["location", "publicIPAddressVersion", "publicIPPrefix", "sku"],
    // 198.18.0.0/16 is reserved for tests, so the address is nobody's.
    computed: (creation) => ({
      ...network.computed(creation),
      ipAddress: `198.18.${creation.entropy("address", 2).join(".")}`,
    }),
  },
  "network:LoadBalancer": {
    ...network,
    path: `${NETWORK}/loadBalancers/{loadBalancerName}`,
    located: true,
    keptLists: ["backendAddressPools", "inboundNatRules"],
  },
  "network:NatGateway": { ...network, path: `${NETWORK}/natGateways/{natGatewayName}`, located: true },
  "dns:Zone": {
    path: `${NETWORK}/dnszones/{zoneName}`,
    apiVersion: "2023-07-01-preview",
    located: true,
    replaceOn: ["location"],
    computed: ({ entropy }) => ({
      nameServers: ["com", "net", "org", "info"].map(
        (domain, index) => `ns${index + 1}-${10 + (entropy("set", 1).readUInt8() % 30)}.azure-dns.${domain}.`,
      ),
    }),
  },
  "dns:RecordSet": {
    path: `${NETWORK}/dnszones/{zoneName}/{recordType}/{relativeRecordSetName}`,
    apiVersion: "2023-07-01-preview",
    computed: ({ names: [zone], name }) => ({
      ...provisioned,
      fqdn: name === "@" ? `${zone}.` : `${name}.${zone}.`,
    }),
  },
  "privatedns:PrivateZone": {
    path: `${NETWORK}/privateDnsZones/{privateZoneName}`,
    apiVersion: "2024-06-01",
    located: true,
    computed: () => provisioned,
  },
  "privatedns:VirtualNetworkLink": {
    path: `${NETWORK}/privateDnsZones/{privateZoneName}/virtualNetworkLinks/{virtualNetworkLinkName}`,
    apiVersion: "2024-06-01",
    located: true,
    computed: () => ({ ...provisioned, virtualNetworkLinkState: "Completed" }),
  },
  "keyvault:Vault": DEFAULT_VAULT,
  "keyvault:Key": DEFAULT_KEY,
  // The provider also knows each type in every API version, under a token that the SDK has no class for.
  "keyvault/v20260201:Vault": { ...DEFAULT_VAULT, apiVersion: "2026-02-01" },
  "keyvault/v20260201:Key": { ...DEFAULT_KEY, apiVersion: "2026-02-01" },
};

export const AZURE_TYPES: ReadonlyMap<string, AzureType> = new Map(
  Object.entries(TYPES).map(([name, type]) => [`azure-native:${name}`, type]),
);

/** The type that an invoke such as `azure-native:dns:getZone` reads. */
export function typeReadBy(token: string): AzureType | undefined {
  return AZURE_TYPES.get(token.replace(/:get(\w+)$/, ":$1"));
}

/** The inputs that make up the ID; the last is the resource's own name. */
export function pathInputs({ path }: AzureType): string[] {
  return [...path.matchAll(/\{(\w+)\}/g)].map(([, input]) => input as string);
}

export function idOf(type: AzureType, inputs: Properties, subscriptionId: string): string {
  const id = type.path.replace(/\{(\w+)\}/g, (_, input: string) =>
    input === "subscriptionId" ? subscriptionId : String(inputs[input]),
  );
  // A role definition belongs to the subscription, whichever scope it was written at.
  return id.replace(/\/resourceGroups\/.*(?=\/providers\/Microsoft.Authorization\/roleDefinitions\/)/i, "");
}

/** What the provider calls a resource that was given no name. */
export function automaticName(token: string, name: string, suffix: string, uuid: string): string {
  if (token.includes(":authorization:")) return uuid;
  return /:(Blob|BlobContainer|Zone|PrivateZone|RecordSet)$/.test(token) ? name : name + suffix;
}

export function azureReplaces(type: AzureType, changed: readonly string[]): string[] {
  const forcing = [...pathInputs(type), ...(type.replaceOn ?? [])];
  return changed.filter((input) => forcing.includes(input));
}

/** The inputs that go into the request's body, and so come back as outputs. */
export function bodyInputs(type: AzureType, inputs: Properties): Properties {
  const inPath = pathInputs(type);
  return Object.fromEntries(Object.entries(inputs).filter(([key]) => !inPath.includes(key)));
}

/** A preview knows the echoed inputs, and for an update the name and location. It knows no other output. */
export function azurePreview(type: AzureType, inputs: Properties, oldOutputs?: Properties): Properties {
  const stable = ["name", "location"].filter((key) => valueAt(oldOutputs, key) !== undefined);
  return {
    ...bodyInputs(type, inputs),
    ...Object.fromEntries(stable.map((key) => [key, oldOutputs?.[key]])),
  };
}
