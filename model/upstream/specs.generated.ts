// `npm run generate` writes this file from the CRDs of openshift/hypershift 5.1 and 4.22.
// `kubectl explain` documents each field.

export type HostedClusterSpecAdditionalTrustBundle = { name: string };

export type HostedClusterSpecAuditWebhook = { name: string };

export type HostedClusterSpecAutoscalingScaleDown = {
  delayAfterAddSeconds?: number;
  delayAfterDeleteSeconds?: number;
  delayAfterFailureSeconds?: number;
  unneededDurationSeconds?: number;
  utilizationThresholdPercent?: number;
};

export type HostedClusterSpecAutoscaling = {
  balancingIgnoredLabels?: string[];
  expanders?: ("LeastWaste" | "Priority" | "Random")[];
  maxFreeDifferenceRatioPercent?: number;
  maxNodeProvisionTime?: string;
  maxNodesTotal?: number;
  maxPodGracePeriod?: number;
  podPriorityThreshold?: number;
  scaleDown?: HostedClusterSpecAutoscalingScaleDown;
  scaling?: "ScaleUpOnly" | "ScaleUpAndScaleDown";
};

export type HostedClusterSpecCapabilities = {
  disabled?: (
    "ImageRegistry" | "openshift-samples" | "Insights" | "baremetal" | "Console" | "NodeTuning" | "Ingress"
  )[];
  enabled?: (
    "ImageRegistry" | "openshift-samples" | "Insights" | "baremetal" | "Console" | "NodeTuning" | "Ingress"
  )[];
};

export type HostedClusterSpecConfiguration = {
  apiServer?: Record<string, unknown>;
  authentication?: Record<string, unknown>;
  featureGate?: Record<string, unknown>;
  image?: Record<string, unknown>;
  ingress?: Record<string, unknown>;
  network?: Record<string, unknown>;
  oauth?: Record<string, unknown>;
  operatorhub?: Record<string, unknown>;
  proxy?: Record<string, unknown>;
  scheduler?: Record<string, unknown>;
  [section: string]: Record<string, unknown> | undefined;
};

export type HostedClusterSpecControlPlaneRelease = { image: string };

export type HostedClusterSpecDns = {
  baseDomain: string;
  baseDomainPrefix?: string;
  privateZoneID?: string;
  publicZoneID?: string;
};

export type HostedClusterSpecEtcdManagedStoragePersistentVolume = {
  size?: string;
  storageClassName?: string;
};

export type HostedClusterSpecEtcdManagedStorage = {
  persistentVolume?: HostedClusterSpecEtcdManagedStoragePersistentVolume;
  restoreSnapshotURL?: string[];
  type: "PersistentVolume";
};

export type HostedClusterSpecEtcdManaged = { storage: HostedClusterSpecEtcdManagedStorage };

export type HostedClusterSpecEtcd = { managed: HostedClusterSpecEtcdManaged; managementType: "Managed" };

export type HostedClusterSpecImageContentSourcesItem = { mirrors?: string[]; source: string };

export type HostedClusterSpecMonitoringMetricsForwarding = {
  metricsSet?: "Telemetry" | "SRE" | "All";
  mode: "Forward" | "None";
};

export type HostedClusterSpecMonitoring = {
  metricsForwarding?: HostedClusterSpecMonitoringMetricsForwarding;
  metricsSet?: "Telemetry" | "SRE" | "All";
};

export type HostedClusterSpecNetworkingApiServer = {
  advertiseAddress?: string;
  allowedCIDRBlocks?: string[];
  port?: number;
};

export type HostedClusterSpecNetworkingClusterNetworkItem = { cidr: string; hostPrefix?: number };

export type HostedClusterSpecNetworkingMachineNetworkItem = { cidr: string };

export type HostedClusterSpecNetworkingServiceNetworkItem = { cidr: string };

export type HostedClusterSpecNetworking = {
  allocateNodeCIDRs?: "Enabled" | "Disabled";
  apiServer?: HostedClusterSpecNetworkingApiServer;
  clusterNetwork: HostedClusterSpecNetworkingClusterNetworkItem[];
  machineNetwork?: HostedClusterSpecNetworkingMachineNetworkItem[];
  networkType: "Calico" | "OVNKubernetes" | "Other";
  serviceNetwork: HostedClusterSpecNetworkingServiceNetworkItem[];
};

export type HostedClusterSpecOperatorConfiguration = {
  clusterNetworkOperator?: Record<string, unknown>;
  ingressOperator?: Record<string, unknown>;
  [section: string]: Record<string, unknown> | undefined;
};

export type HostedClusterSpecPlatformAzureAzureAuthenticationConfigWorkloadIdentitiesCloudProvider = {
  clientID: string;
};

export type HostedClusterSpecPlatformAzureAzureAuthenticationConfigWorkloadIdentitiesControlPlaneOperator = {
  clientID: string;
};

export type HostedClusterSpecPlatformAzureAzureAuthenticationConfigWorkloadIdentitiesDisk = {
  clientID: string;
};

export type HostedClusterSpecPlatformAzureAzureAuthenticationConfigWorkloadIdentitiesFile = {
  clientID: string;
};

export type HostedClusterSpecPlatformAzureAzureAuthenticationConfigWorkloadIdentitiesImageRegistry = {
  clientID: string;
};

export type HostedClusterSpecPlatformAzureAzureAuthenticationConfigWorkloadIdentitiesIngress = {
  clientID: string;
};

export type HostedClusterSpecPlatformAzureAzureAuthenticationConfigWorkloadIdentitiesNetwork = {
  clientID: string;
};

export type HostedClusterSpecPlatformAzureAzureAuthenticationConfigWorkloadIdentitiesNodePoolManagement = {
  clientID: string;
};

export type HostedClusterSpecPlatformAzureAzureAuthenticationConfigWorkloadIdentities = {
  cloudProvider?: HostedClusterSpecPlatformAzureAzureAuthenticationConfigWorkloadIdentitiesCloudProvider;
  controlPlaneOperator?: HostedClusterSpecPlatformAzureAzureAuthenticationConfigWorkloadIdentitiesControlPlaneOperator;
  disk?: HostedClusterSpecPlatformAzureAzureAuthenticationConfigWorkloadIdentitiesDisk;
  file?: HostedClusterSpecPlatformAzureAzureAuthenticationConfigWorkloadIdentitiesFile;
  imageRegistry?: HostedClusterSpecPlatformAzureAzureAuthenticationConfigWorkloadIdentitiesImageRegistry;
  ingress?: HostedClusterSpecPlatformAzureAzureAuthenticationConfigWorkloadIdentitiesIngress;
  network?: HostedClusterSpecPlatformAzureAzureAuthenticationConfigWorkloadIdentitiesNetwork;
  nodePoolManagement?: HostedClusterSpecPlatformAzureAzureAuthenticationConfigWorkloadIdentitiesNodePoolManagement;
};

export type HostedClusterSpecPlatformAzureAzureAuthenticationConfig = {
  azureAuthenticationConfigType: "WorkloadIdentities";
  workloadIdentities: HostedClusterSpecPlatformAzureAzureAuthenticationConfigWorkloadIdentities;
};

export type HostedClusterSpecPlatformAzureContainerRegistryCredentialsManagedIdentity = {
  resourceID: string;
};

export type HostedClusterSpecPlatformAzureContainerRegistryCredentials = {
  managedIdentity: HostedClusterSpecPlatformAzureContainerRegistryCredentialsManagedIdentity;
  type: "ManagedIdentity";
};

export type HostedClusterSpecPlatformAzureContainerRegistry = {
  credentials: HostedClusterSpecPlatformAzureContainerRegistryCredentials;
};

export type HostedClusterSpecPlatformAzurePrivatePrivateLink = {
  additionalAllowedSubscriptions?: string[];
  natSubnetID?: string;
};

export type HostedClusterSpecPlatformAzurePrivate = {
  privateLink: HostedClusterSpecPlatformAzurePrivatePrivateLink;
  type: "PrivateLink";
};

export type HostedClusterSpecPlatformAzure = {
  azureAuthenticationConfig: HostedClusterSpecPlatformAzureAzureAuthenticationConfig;
  cloud?: "AzurePublicCloud" | "AzureUSGovernmentCloud" | "AzureChinaCloud";
  containerRegistry?: HostedClusterSpecPlatformAzureContainerRegistry;
  location: string;
  private?: HostedClusterSpecPlatformAzurePrivate;
  resourceGroup: string;
  securityGroupID: string;
  subnetID: string;
  subscriptionID: string;
  tenantID: string;
  topology?: "Public" | "PublicAndPrivate" | "Private";
  vnetID: string;
};

export type HostedClusterSpecPlatform = { azure: HostedClusterSpecPlatformAzure; type: "Azure" };

export type HostedClusterSpecPullSecret = { name: string };

export type HostedClusterSpecRelease = { image: string };

export type HostedClusterSpecSecretEncryptionAescbcActiveKey = { name: string };

export type HostedClusterSpecSecretEncryptionAescbcBackupKey = { name: string };

export type HostedClusterSpecSecretEncryptionAescbc = {
  activeKey: HostedClusterSpecSecretEncryptionAescbcActiveKey;
  backupKey?: HostedClusterSpecSecretEncryptionAescbcBackupKey;
};

export type HostedClusterSpecSecretEncryptionKmsAzureActiveKey = {
  keyName: string;
  keyVaultName: string;
  keyVersion: string;
};

export type HostedClusterSpecSecretEncryptionKmsAzureBackupKey = {
  keyName: string;
  keyVaultName: string;
  keyVersion: string;
};

export type HostedClusterSpecSecretEncryptionKmsAzureWorkloadIdentity = { clientID: string };

export type HostedClusterSpecSecretEncryptionKmsAzure = {
  activeKey: HostedClusterSpecSecretEncryptionKmsAzureActiveKey;
  backupKey?: HostedClusterSpecSecretEncryptionKmsAzureBackupKey;
  keyVaultAccess?: "Public" | "Private" | "";
  keyVaultType?: "KeyVault" | "ManagedHSM";
  workloadIdentity: HostedClusterSpecSecretEncryptionKmsAzureWorkloadIdentity;
};

export type HostedClusterSpecSecretEncryptionKms = {
  azure: HostedClusterSpecSecretEncryptionKmsAzure;
  provider: "Azure";
};

export type HostedClusterSpecSecretEncryption = {
  aescbc?: HostedClusterSpecSecretEncryptionAescbc;
  kms?: HostedClusterSpecSecretEncryptionKms;
  type: "kms" | "aescbc";
};

export type HostedClusterSpecServiceAccountSigningKey = { name: string };

export type HostedClusterSpecServicesItemServicePublishingStrategyLoadBalancer = { hostname: string };

export type HostedClusterSpecServicesItemServicePublishingStrategyRoute = { hostname: string };

export type HostedClusterSpecServicesItemServicePublishingStrategy = {
  loadBalancer?: HostedClusterSpecServicesItemServicePublishingStrategyLoadBalancer;
  route?: HostedClusterSpecServicesItemServicePublishingStrategyRoute;
  type: "LoadBalancer" | "Route";
};

export type HostedClusterSpecServicesItem = {
  service: "APIServer" | "OAuthServer" | "Konnectivity" | "Ignition";
  servicePublishingStrategy: HostedClusterSpecServicesItemServicePublishingStrategy;
};

export type HostedClusterSpecSshKey = { name: string };

export type HostedClusterSpecTolerationsItem = {
  effect?: string;
  key?: string;
  operator?: string;
  tolerationSeconds?: number;
  value?: string;
};

export interface HostedClusterSpec {
  additionalTrustBundle?: HostedClusterSpecAdditionalTrustBundle;
  auditWebhook?: HostedClusterSpecAuditWebhook;
  autoscaling?: HostedClusterSpecAutoscaling;
  capabilities?: HostedClusterSpecCapabilities;
  channel?: string;
  clusterID?: string;
  configuration?: HostedClusterSpecConfiguration;
  controlPlaneRelease?: HostedClusterSpecControlPlaneRelease;
  controllerAvailabilityPolicy?: "HighlyAvailable" | "SingleReplica";
  dns?: HostedClusterSpecDns;
  etcd: HostedClusterSpecEtcd;
  fips?: boolean;
  imageContentSources?: HostedClusterSpecImageContentSourcesItem[];
  infraID?: string;
  infrastructureAvailabilityPolicy?: "HighlyAvailable" | "SingleReplica";
  issuerURL?: string;
  kubeAPIServerDNSName?: string;
  labels?: Record<string, string>;
  monitoring?: HostedClusterSpecMonitoring;
  networking: HostedClusterSpecNetworking;
  nodeSelector?: Record<string, string>;
  olmCatalogPlacement?: "management" | "guest";
  operatorConfiguration?: HostedClusterSpecOperatorConfiguration;
  pausedUntil?: string;
  platform: HostedClusterSpecPlatform;
  pullSecret: HostedClusterSpecPullSecret;
  release: HostedClusterSpecRelease;
  secretEncryption?: HostedClusterSpecSecretEncryption;
  serviceAccountSigningKey?: HostedClusterSpecServiceAccountSigningKey;
  services: HostedClusterSpecServicesItem[];
  sshKey?: HostedClusterSpecSshKey;
  tolerations?: HostedClusterSpecTolerationsItem[];
  updateService?: string;
}

export type NodePoolSpecAutoScaling = { max: number; min: number };

export type NodePoolSpecConfigItem = { name: string };

export type NodePoolSpecManagementInPlace = { maxUnavailable?: number | string };

export type NodePoolSpecManagementReplaceRollingUpdate = {
  maxSurge?: number | string;
  maxUnavailable?: number | string;
};

export type NodePoolSpecManagementReplace = {
  rollingUpdate?: NodePoolSpecManagementReplaceRollingUpdate;
  strategy: "RollingUpdate" | "OnDelete";
};

export type NodePoolSpecManagement = {
  autoRepair?: boolean;
  inPlace?: NodePoolSpecManagementInPlace;
  replace?: NodePoolSpecManagementReplace;
  upgradeType: "Replace" | "InPlace";
};

export type NodePoolSpecPlatformAzureDiagnosticsUserManaged = { storageAccountURI: string };

export type NodePoolSpecPlatformAzureDiagnostics = {
  storageAccountType: "Managed" | "UserManaged" | "Disabled";
  userManaged?: NodePoolSpecPlatformAzureDiagnosticsUserManaged;
};

export type NodePoolSpecPlatformAzureImageAzureMarketplace = {
  imageGeneration?: "Gen1" | "Gen2";
  offer?: string;
  publisher?: string;
  sku?: string;
  version?: string;
};

export type NodePoolSpecPlatformAzureImage = {
  azureMarketplace?: NodePoolSpecPlatformAzureImageAzureMarketplace;
  imageID?: string;
  type: "ImageID" | "AzureMarketplace";
};

export type NodePoolSpecPlatformAzureOsDisk = {
  diskStorageAccountType?: "Premium_LRS" | "PremiumV2_LRS" | "Standard_LRS" | "StandardSSD_LRS";
  encryptionSetID?: string;
  persistence?: "Persistent" | "Ephemeral";
  sizeGiB?: number;
};

export type NodePoolSpecPlatformAzure = {
  availabilityZone?: "1" | "2" | "3";
  diagnostics?: NodePoolSpecPlatformAzureDiagnostics;
  encryptionAtHost?: "Enabled" | "Disabled";
  image: NodePoolSpecPlatformAzureImage;
  osDisk: NodePoolSpecPlatformAzureOsDisk;
  subnetID: string;
  vmSize: string;
};

export type NodePoolSpecPlatform = { azure: NodePoolSpecPlatformAzure; type: "Azure" };

export type NodePoolSpecRelease = { image: string };

export type NodePoolSpecTaintsItem = {
  effect: "NoSchedule" | "PreferNoSchedule" | "NoExecute";
  key: string;
  value?: string;
};

export type NodePoolSpecTuningConfigItem = { name: string };

export interface NodePoolSpec {
  arch?: "arm64" | "amd64";
  autoScaling?: NodePoolSpecAutoScaling;
  clusterName: string;
  config?: NodePoolSpecConfigItem[];
  management: NodePoolSpecManagement;
  nodeDrainTimeout?: string;
  nodeLabels?: Record<string, string>;
  nodeVolumeDetachTimeout?: string;
  pausedUntil?: string;
  platform: NodePoolSpecPlatform;
  release: NodePoolSpecRelease;
  replicas?: number;
  taints?: NodePoolSpecTaintsItem[];
  tuningConfig?: NodePoolSpecTuningConfigItem[];
}

/** Paths in `spec` whose value cannot change once it is set. */
export const IMMUTABLE_PATHS = {
  HostedCluster: [
    "capabilities",
    "capabilities.disabled",
    "capabilities.enabled",
    "clusterID",
    "configuration.ingress.domain",
    "controllerAvailabilityPolicy",
    "dns.baseDomain",
    "dns.baseDomainPrefix",
    "dns.privateZoneID",
    "dns.publicZoneID",
    "etcd.managed.storage.persistentVolume.size",
    "etcd.managed.storage.persistentVolume.storageClassName",
    "etcd.managed.storage.restoreSnapshotURL",
    "etcd.managementType",
    "fips",
    "infraID",
    "issuerURL",
    "networking.allocateNodeCIDRs",
    "networking.apiServer.advertiseAddress",
    "networking.apiServer.port",
    "networking.clusterNetwork",
    "networking.machineNetwork",
    "networking.serviceNetwork",
    "olmCatalogPlacement",
    "operatorConfiguration.clusterNetworkOperator.disableMultiNetwork",
    "operatorConfiguration.clusterNetworkOperator.ovnKubernetesConfig.ipv6.internalJoinSubnet",
    "operatorConfiguration.clusterNetworkOperator.ovnKubernetesConfig.ipv6.internalTransitSwitchSubnet",
    "operatorConfiguration.clusterNetworkOperator.ovnKubernetesConfig.mtu",
    "operatorConfiguration.clusterNetworkOperator.ovnKubernetesConfig.v4InternalSubnet",
    "operatorConfiguration.clusterNetworkOperator.ovnKubernetesConfig.v6InternalSubnet",
    "platform.azure.location",
    "platform.azure.private.privateLink.natSubnetID",
    "platform.azure.private.type",
    "platform.azure.resourceGroup",
    "platform.azure.securityGroupID",
    "platform.azure.subnetID",
    "platform.azure.subscriptionID",
    "platform.azure.vnetID",
    "platform.type",
    "secretEncryption.kms.azure.keyVaultType",
    "services",
  ],
  NodePool: ["arch", "clusterName", "management.upgradeType", "platform.azure.subnetID", "platform.type"],
} as const;

/** Paths in `spec` that can change only in some ways. Most of them cannot be removed. */
export const RESTRICTED_PATHS = {
  HostedCluster: [
    "configuration.featureGate.featureSet",
    "operatorConfiguration.clusterNetworkOperator.ovnKubernetesConfig",
    "operatorConfiguration.clusterNetworkOperator.ovnKubernetesConfig.ipv6",
    "platform.azure.private",
    "platform.azure.topology",
    "secretEncryption",
  ],
  NodePool: [],
} as const;
