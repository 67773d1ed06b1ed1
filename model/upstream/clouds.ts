/**
 * Azure's clouds, keyed by HyperShift's names for them. Azure Stack Hub is absent: it has no managed identities.
 * Sources: pulumi/pulumi-azure-native provider/pkg/azure/cloud/cloud.go; Microsoft's national cloud endpoints.
 */

export interface CloudFacts {
  /** The value of `azure-native:environment`, then its other spellings. */
  readonly environments: readonly string[];
  readonly resourceManager: string;
  readonly authority: string;
  readonly graph: string;
  readonly storageSuffix: string;
  readonly vaultSuffix: string;
  /** The audience that Entra expects by default. */
  readonly exchangeAudience: string;
}

export const CLOUDS = {
  AzurePublicCloud: {
    environments: ["public", "azurecloud"],
    resourceManager: "https://management.azure.com",
    authority: "https://login.microsoftonline.com",
    graph: "https://graph.microsoft.com",
    storageSuffix: "core.windows.net",
    vaultSuffix: "vault.azure.net",
    exchangeAudience: "api://AzureADTokenExchange",
  },
  AzureUSGovernmentCloud: {
    environments: ["usgovernment", "usgov", "azureusgovernment"],
    resourceManager: "https://management.usgovcloudapi.net",
    authority: "https://login.microsoftonline.us",
    graph: "https://graph.microsoft.us",
    storageSuffix: "core.usgovcloudapi.net",
    vaultSuffix: "vault.usgovcloudapi.net",
    exchangeAudience: "api://AzureADTokenExchangeUSGov",
  },
  AzureChinaCloud: {
    environments: ["china"],
    resourceManager: "https://management.chinacloudapi.cn",
    authority: "https://login.chinacloudapi.cn",
    graph: "https://microsoftgraph.chinacloudapi.cn",
    storageSuffix: "core.chinacloudapi.cn",
    vaultSuffix: "vault.azure.cn",
    exchangeAudience: "api://AzureADTokenExchangeChina",
  },
} as const satisfies Record<string, CloudFacts>;

export type Cloud = keyof typeof CLOUDS;
export const CLOUD_NAMES = Object.keys(CLOUDS) as [Cloud, ...Cloud[]];
export const DEFAULT_CLOUD: Cloud = "AzurePublicCloud";

/** The regions of the two national clouds are named for them. */
export function cloudOfRegion(region: string): Cloud {
  if (/^us(gov|dod)/.test(region)) return "AzureUSGovernmentCloud";
  return region.startsWith("china") ? "AzureChinaCloud" : DEFAULT_CLOUD;
}

export function cloudOfEnvironment(environment: string): Cloud | undefined {
  const wanted = environment.toLowerCase();
  return CLOUD_NAMES.find((cloud) => [cloud.toLowerCase(), ...CLOUDS[cloud].environments].includes(wanted));
}
