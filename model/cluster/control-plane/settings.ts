import { z } from "zod";
import {
  anyText,
  cidr,
  dnsLabel,
  document,
  duration,
  type Field,
  flag,
  guid,
  integer,
  labelKey,
  labelValue,
  mapOf,
  matching,
  release,
  resourceId,
  setOf,
  taintEffect,
} from "../../schema/fields";
import { patchOf } from "../../schema/shapes";
import {
  CAPABILITIES,
  DEFAULT_NAMESPACE,
  MAX_ID_LENGTHS,
  METRICS_SETS,
  TOPOLOGIES,
} from "../../upstream/hypershift";
import type { HostedClusterSpec } from "../../upstream/specs";

const SSH_KEY = /^(ssh-|ecdsa-|sk-)\S+ [A-Za-z0-9+/]+=*( .*)?$/;
const NOT_PRIVATE = "holds a private key, which must not be stored here";

/** Indentation and trailing spaces come from pasting. They break PEM, and a changed SSH key rolls every node. */
const trimmedLines = (fault: (text: string) => string | undefined): Field<string> =>
  document(fault, (text) =>
    text
      .trim()
      .split("\n")
      .map((line) => line.trim())
      .join("\n"),
  );

const sshKey = trimmedLines((text) => {
  if (text.includes("PRIVATE KEY")) return `${NOT_PRIVATE}; give the content of the .pub file`;
  const keys = text.split("\n").filter((line) => line && !line.startsWith("#"));
  return keys.length > 0 && keys.every((key) => SSH_KEY.test(key))
    ? undefined
    : "is not an OpenSSH public key; give the content of a .pub file, one key a line, or {file: PATH}";
});

const certificates = trimmedLines((text) => {
  if (text.includes("PRIVATE KEY")) return `${NOT_PRIVATE}; give the certificates alone`;
  return text.includes("-----BEGIN CERTIFICATE-----")
    ? undefined
    : "holds no PEM certificate; give the file's content, or {file: PATH}";
});

const proxyUrl = matching(
  /^https?:\/\/[\w.-]+(:\d{1,5})?\/?$/,
  "a proxy's address without a password, which would be stored in plain text; write it like http://proxy.example.com:3128",
);
const repository = matching(
  /^(?=.{1,255}$)(\*\.)?[a-z0-9][\w.-]*(:\d+)?(\/[\w.-]+)*$/,
  "a repository; write it like quay.io/NAME, with no scheme or tag",
);
/** The operator would rewrite 8192Mi as 8Gi, and the CRD, for which the field is immutable, would then lock it out. */
function inLargestUnit(size: string): string {
  const [, count, unit] = /^(\d+)([MG])i$/.exec(size) ?? [];
  const larger = Number(count) / 1024;
  return larger >= 1 && Number.isInteger(larger)
    ? inLargestUnit(`${larger}${unit === "M" ? "Gi" : "Ti"}`)
    : size;
}

const capabilities = setOf(z.enum(CAPABILITIES), 25).default([]);
const seconds = integer(0, 86_400).optional();
const metricsSet = z.enum(METRICS_SETS);

const autoscaler = z.strictObject({
  maxNodesTotal: integer().optional().describe("Over all pools."),
  maxNodeProvisionTime: duration.optional().describe("How long a new node may take to join."),
  maxPodGracePeriod: integer()
    .optional()
    .describe("Seconds that a pod gets to end when its node is removed."),
  podPriorityThreshold: integer(-(2 ** 31))
    .optional()
    .describe("Pods of a lower priority cause no scaling."),
  expanders: z
    .array(z.enum(["LeastWaste", "Priority", "Random"]))
    .min(1)
    .max(3)
    .optional()
    .describe("How the pool to grow is chosen, in this order."),
  balancingIgnoredLabels: setOf(labelKey, 64)
    .optional()
    .describe("Labels in which similar pools may differ."),
  maxFreeDifferenceRatioPercent: integer(0, 100)
    .optional()
    .describe("How far the free resources of similar pools may differ."),
  scaling: z
    .enum(["ScaleUpOnly", "ScaleUpAndScaleDown"])
    .optional()
    .describe("Whether nodes are also removed."),
  scaleDown: z
    .strictObject({
      delayAfterAddSeconds: seconds,
      delayAfterDeleteSeconds: seconds,
      delayAfterFailureSeconds: seconds,
      unneededDurationSeconds: seconds,
      utilizationThresholdPercent: integer(0, 100).optional(),
    })
    .optional()
    .describe("When nodes are removed."),
});

const toleration = z.strictObject({
  key: labelKey.optional(),
  operator: z.enum(["Equal", "Exists"]).optional(),
  value: labelValue.optional(),
  effect: taintEffect.optional(),
  tolerationSeconds: integer().optional(),
});

export const hostedClusterSettings = z.strictObject({
  release: release.describe("A version such as `4.22.9`, or a release image."),
  acceptBrokenStorage: flag.default(false).describe("Allows 4.21, where volumes are never provisioned."),
  namespace: dnsLabel().default(DEFAULT_NAMESPACE).describe("On the management cluster."),
  topology: z.enum(TOPOLOGIES).default("Public").describe("Who can reach the API server."),
  privateLink: z
    .strictObject({
      natSubnetId: resourceId("subnet", MAX_ID_LENGTHS.subnet)
        .optional()
        .describe("In the management VNet. The platform's when omitted."),
      additionalAllowedSubscriptions: setOf(guid, 50)
        .default([])
        .describe("Others that may connect a private endpoint."),
    })
    .optional()
    .describe("For the two private topologies."),
  oauth: z.enum(["Route", "LoadBalancer"]).default("Route").describe("How the OAuth server is published."),
  apiAllowedCidrs: setOf(cidr, 400)
    .default([])
    .describe(
      "Who may reach the API server, besides the nodes. Include the management cluster's egress. Anyone when empty.",
    ),
  availability: z
    .enum(["HighlyAvailable", "SingleReplica"])
    .default("HighlyAvailable")
    .describe("Of the control plane."),
  fips: flag.default(false).describe("Runs the nodes in FIPS mode. Fixed at creation."),
  capabilities: z
    .strictObject({
      enabled: capabilities.describe("Beyond the default ones."),
      disabled: capabilities.describe("A disabled component's identity gets no roles."),
    })
    .prefault({})
    .describe("OpenShift's optional components."),
  etcdStorage: z
    .strictObject({
      size: matching(/^([1-9]\d{0,5}[MG]|[1-9]\d?T)i$/, "a volume's size; write it like 8Gi", inLargestUnit)
        .default("8Gi")
        .describe("Of each volume."),
      storageClass: matching(/^[a-z0-9][a-z0-9.-]{0,252}$/, "a storage class's name")
        .optional()
        .describe("The management cluster's default when omitted."),
    })
    .prefault({})
    .describe("etcd's volumes on the management cluster."),
  sshKey: sshKey.optional().describe("Public keys for the nodes' `core` user."),
  trustBundle: certificates
    .optional()
    .describe("Further certificate authorities, for nodes, control plane and proxy."),
  proxy: z
    .strictObject({
      httpProxy: proxyUrl.optional(),
      httpsProxy: proxyUrl.optional(),
      noProxy: z
        .array(matching(/^[\w.*:/-]+$/, "one host, domain or range; list them one by one"))
        .max(200)
        .default([])
        .describe("Hosts, domains and ranges that are reached directly."),
    })
    .optional()
    .describe("The cluster-wide proxy."),
  imageMirrors: mapOf(repository, z.array(repository).min(1).max(255), 255)
    .default({})
    .describe("Mirrors, by the repository that they stand for."),
  autoscaler: autoscaler
    .optional()
    .describe("The cluster autoscaler's own settings, as in HyperShift's API."),
  placement: z
    .strictObject({
      nodeSelector: mapOf(labelKey, labelValue, 20)
        .default({})
        .describe("Labels of the nodes that may run them."),
      tolerations: z.array(toleration).max(25).default([]).describe("As in Kubernetes."),
      labels: mapOf(labelKey, labelValue, 20).default({}).describe("Set on the pods."),
    })
    .prefault({})
    .describe("Of the control plane's pods on the management cluster."),
  monitoring: z
    .strictObject({
      metricsSet: metricsSet
        .optional()
        .describe("Which metrics it exposes. The operator's choice when omitted."),
      forward: flag.optional().describe("Sends the control plane's metrics to the guest's own monitoring."),
    })
    .optional()
    .describe("Of the control plane."),
  cleanUpCloudResources: flag
    .default(true)
    .describe(
      "At teardown, deletes the cluster's load balancers, DNS records, registry storage and volumes, with their data.",
    ),
  annotations: mapOf(labelKey, anyText, 100).default({}).describe("On the HostedCluster."),
  timeout: duration.prefault("1h").describe("How long `up` waits for the control plane."),
  overrides: patchOf<HostedClusterSpec>("HostedCluster"),
});
export type HostedClusterSettings = z.output<typeof hostedClusterSettings>;

/** The type of settings in which a public cluster cannot have `privateLink`. */
export type WithTopology<T> = T &
  ({ topology?: "Public"; privateLink?: never } | { topology: "Private" | "PublicAndPrivate" });

const generation = integer(1, 1000).default(1).describe("Raise it by one to rotate the key.");

const keyUrl = matching(
  /^https:\/\/[a-z][a-z0-9-]{2,23}\.(vault|managedhsm)\.[a-z.]+\/keys\/[a-z0-9-]{1,127}\/[0-9a-f]{32}$/i,
  "the URL of a key's version; write it like https://VAULT.vault.azure.net/keys/NAME/VERSION",
  (text) => text.replace(/\/$/, ""),
);

export const encryptionSettings = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("aescbc").optional().describe("A generated key in a Secret."),
    generation,
  }),
  z.strictObject({ type: z.literal("kms").describe("A key in a new vault."), generation }),
  z.strictObject({
    type: z.literal("existingKey").describe("Your key in a vault or a Managed HSM."),
    keyUrl: keyUrl.describe("To rotate, name the new key here and the deployed one as `previousKeyUrl`."),
    previousKeyUrl: keyUrl.optional().describe("Keep it enabled while it is named here."),
    vaultId: resourceId("vault")
      .optional()
      .describe("For the role on the key. Omit it for a Managed HSM, and assign the role there."),
  }),
]);
export type EncryptionSettings = z.output<typeof encryptionSettings>;
export type ExistingKeySettings = Extract<EncryptionSettings, { type: "existingKey" }>;
