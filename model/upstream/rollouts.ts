/**
 * What rolls a pool's nodes. Source: openshift/hypershift at 3ee9615, `ConfigGenerator.Hash` in
 * hypershift-operator/controllers/nodepool/config.go, and `azureMachineTemplate` in azure.go beside it.
 */

export interface RollingField {
  /** A field of the HostedCluster rolls every pool. */
  readonly of: "HostedCluster" | "NodePool";
  readonly path: string;
  /** The field names objects of this kind, whose data counts too. */
  readonly names?: "ConfigMap" | "Secret";
  /** The oldest release of the pool on which it counts. */
  readonly since?: string;
  /** It is part of the machine template, which an in-place pool applies only to new machines. */
  readonly isMachine?: boolean;
}

export const ROLLING_FIELDS: readonly RollingField[] = [
  { of: "NodePool", path: "spec.release.image" },
  { of: "NodePool", path: "spec.config", names: "ConfigMap" },
  // The hash takes the machine configs that the tuning operator generates, so a change of sysctls alone may not roll.
  { of: "NodePool", path: "spec.tuningConfig", names: "ConfigMap" },
  { of: "NodePool", path: "spec.osImageStream.name" },
  { of: "NodePool", path: "spec.platform.azure", isMachine: true },
  // Of these two, the hash takes the name and not the data.
  { of: "HostedCluster", path: "spec.pullSecret.name" },
  { of: "HostedCluster", path: "spec.additionalTrustBundle.name" },
  // The control plane operator writes these two into machine configs of every pool.
  { of: "HostedCluster", path: "spec.sshKey", names: "Secret" },
  { of: "HostedCluster", path: "spec.imageContentSources" },
  { of: "HostedCluster", path: "spec.configuration.proxy" },
  { of: "HostedCluster", path: "spec.configuration.image" },
  { of: "HostedCluster", path: "spec.configuration.apiServer.tlsSecurityProfile", since: "4.23.0" },
  { of: "HostedCluster", path: "spec.platform.azure.containerRegistry", isMachine: true },
];

/** These name the control plane's image, which is in the config of nodes that reach the API server through a proxy. */
export const ROLLING_BEHIND_PROXY: readonly RollingField[] = [
  { of: "HostedCluster", path: "spec.release.image" },
  { of: "HostedCluster", path: "spec.controlPlaneRelease.image" },
];
