/**
 * How a guest's operators, applications and kubelets get Azure credentials.
 * Sources: openshift/cloud-credential-operator at b187fee, pkg/cmd/provisioning; openshift/hypershift at 3ee9615,
 * control-plane-operator; openshift/machine-config-operator at 994b257, templates/common/azure.
 */
import type { ScopeName } from "./identities";

export const REQUEST = { kind: "CredentialsRequest", provider: "AzureProviderSpec" } as const;

export const RELEASE_ANNOTATIONS = {
  delete: "release.openshift.io/delete",
  featureSet: "release.openshift.io/feature-set",
  featureGate: "release.openshift.io/feature-gate",
} as const;

export const CLIENT_ID_ENTRY = "azure_client_id";

/** The control plane reconciles these Secrets, and would undo any change. */
export const HYPERSHIFT_SECRETS: readonly string[] = [
  "openshift-ingress-operator/cloud-credentials",
  "openshift-image-registry/installer-cloud-credentials",
  "openshift-cluster-csi-drivers/azure-disk-credentials",
  "openshift-cluster-csi-drivers/azure-file-credentials",
];

/** ccoctl knows these requests by name, and gives them more scopes than the managed resource group. */
export const FURTHER_SCOPES: ReadonlyMap<string, readonly ScopeName[]> = new Map([
  ["openshift-ingress-azure", ["publicZoneGroup", "vnetGroup"]],
  ["openshift-image-registry-azure", ["vnetGroup"]],
  ["openshift-machine-api-azure", ["vnetGroup"]],
  ["azure-file-csi-driver-operator", ["vnetGroup"]],
  ["openshift-cloud-network-config-controller-azure", ["vnetGroup"]],
  ["openshift-azure-cloud-controller-manager", ["vnetGroup"]],
]);

export const WEBHOOK = {
  /** HyperShift starts the webhook with this one in every cloud. */
  audience: "api://AzureADTokenExchange",
  clientIdAnnotation: "azure.workload.identity/client-id",
  tenantIdAnnotation: "azure.workload.identity/tenant-id",
} as const;

/** The kubelet's plugin for Azure Container Registry, as nodes come with it. Its one argument is its config file. */
export const ACR_PLUGIN = {
  listedIn: "/etc/kubernetes/credential-providers/acr-credential-provider.yaml",
  entry: {
    name: "acr-credential-provider",
    apiVersion: "credentialprovider.kubelet.k8s.io/v1",
    defaultCacheDuration: "10m",
    matchImages: ["*.azurecr.io", "*.azurecr.cn", "*.azurecr.de", "*.azurecr.us"],
  },
} as const;

export const MAX_NODE_IDENTITY_ID = 345;
