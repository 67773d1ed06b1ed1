/**
 * The control plane's Deployments that talk to Azure, and the account whose token their sidecar mints.
 * Sources: openshift/hypershift at 3ee9615, openshift/csi-operator pkg/driver, openshift/cluster-network-operator bindata.
 */
import type { Component, IDENTITIES } from "./identities";

export const TOKEN_MINTERS: {
  readonly [C in Component]: { deployment: string; account: (typeof IDENTITIES)[C]["accounts"][number] };
} = {
  disk: { deployment: "azure-disk-csi-driver-controller", account: "azure-disk-csi-driver-controller-sa" },
  file: { deployment: "azure-file-csi-driver-controller", account: "azure-file-csi-driver-controller-sa" },
  cloudProvider: { deployment: "azure-cloud-controller-manager", account: "azure-cloud-provider" },
  nodePoolManagement: { deployment: "capi-provider", account: "capi-provider" },
  ingress: { deployment: "ingress-operator", account: "ingress-operator" },
  imageRegistry: {
    deployment: "cluster-image-registry-operator",
    account: "cluster-image-registry-operator",
  },
  network: { deployment: "cloud-network-config-controller", account: "cloud-network-config-controller" },
  controlPlaneOperator: { deployment: "control-plane-operator", account: "control-plane-operator" },
  kms: { deployment: "kube-apiserver", account: "kms-provider" },
};

/** The word in a minter's command, and the namespace that it mints in when no flag names one. */
export const MINTER_COMMAND = "token-minter";
export const MINTER_DEFAULT_NAMESPACE = "kube-system";
