/** What each OpenShift and HyperShift release can do. Source: the release branches of openshift/hypershift. */

export const RELEASE_REPOSITORY = "quay.io/openshift-release-dev/ocp-release";

/** Azure token minters arrive in 4.21, but those of the disk and file CSI controllers only in 4.22. */
export const OLDEST_GUEST = "4.21";
export const OLDEST_GUEST_WITH_STORAGE = "4.22";
/** A pool may trail its control plane by this many minor versions. */
export const MAX_POOL_SKEW = 3;

/** The operator's branches, and the newest guest that each accepts. */
export const NEWEST_GUEST = { "4.21": "4.21", "4.22": "4.22", "5.0": "5.1", "5.1": "5.1" } as const;
export type OperatorVersion = keyof typeof NEWEST_GUEST;
export const OPERATOR_VERSIONS = Object.keys(NEWEST_GUEST) as [OperatorVersion, ...OperatorVersion[]];

export interface FeatureFacts {
  readonly title: string;
  readonly operator?: string;
  /** A newer CRD accepts fields that an older guest's control plane operator ignores, so both must have it. */
  readonly guest?: string;
  /** The patch release that it was backported to, where an earlier one only ignores the setting. */
  readonly ignoredBefore?: string;
}

/** A guest runs the control plane operator of its own release, so its patch level counts. Commits are upstream's. */
export const FEATURES = {
  privateLink: { title: "Private Link", operator: "4.22", guest: "4.22" },
  oauthLoadBalancer: { title: "OAuth on a load balancer", operator: "4.22", guest: "4.22" },
  // 41cbcdfa52
  nodeIdentity: { title: "A node identity", operator: "4.22", guest: "4.22", ignoredBefore: "4.22.9" },
  // 1d8c138611
  monitoring: { title: "Per-cluster monitoring", operator: "4.22", guest: "4.22", ignoredBefore: "4.22.8" },
  signingKeyRotation: { title: "Signing key rotation", operator: "4.22" },
  // 7a0fdaec12 brought re-encryption to 4.22.4, and 751ce18e63 fixed it.
  etcdKeyRotation: { title: "etcd key rotation", operator: "4.22", guest: "4.22.7" },
  controlPlaneVersion: { title: "The control plane's version status", operator: "4.22", guest: "4.22" },
  etcdBackup: { title: "etcd backup", operator: "4.22" },
  kms: { title: "KMS with workload identity", operator: "5.0", guest: "5.0" },
  scaleFromZero: { title: "Scale from zero", operator: "5.0" },
  managedHsm: { title: "A Managed HSM key", operator: "5.1", guest: "5.1" },
} as const satisfies Record<string, FeatureFacts>;

export type Feature = keyof typeof FEATURES;
