/** The `spec` of HostedCluster and NodePool as far as it concerns Azure, under the names that the code uses. */
export type {
  HostedClusterSpec,
  HostedClusterSpecPlatformAzure as AzurePlatformSpec,
  HostedClusterSpecSecretEncryptionKmsAzureActiveKey as VaultKey,
  HostedClusterSpecServicesItem as ServicePublishing,
  NodePoolSpec,
  NodePoolSpecPlatformAzure as AzureMachineSpec,
} from "./specs.generated";

/** A JSON merge patch of `T`: maps merge, `null` removes a field, and anything else replaces it. */
export type Patch<T> = T extends readonly unknown[]
  ? T
  : T extends object
    ? { [K in keyof T]?: Patch<T[K]> | null }
    : T;
