import { z } from "zod";
import { storageAccountSetting } from "../cluster/identity/settings";
import { dnsSettings, zoneFields } from "../cluster/network/settings";
import {
  anyText,
  cidr,
  dnsLabel,
  domain,
  flag,
  groupName,
  httpsUrl,
  image,
  integer,
  lenient,
  location,
  matching,
  rebaseline,
  resourceId,
  setOf,
  tags,
} from "../schema/fields";
import { show } from "../schema/messages";
import { CLOUD_NAMES, DEFAULT_CLOUD } from "../upstream/clouds";
import { METRICS_SETS, OPERATOR } from "../upstream/hypershift";
import { OPERATOR_BRANCHES, type OperatorVersion } from "../upstream/releases";

const patchLevel = RegExp(`^(${OPERATOR_BRANCHES.join("|").replaceAll(".", "\\.")})\\.(0|[1-9]\\d*)$`);

/** YAML reads a bare `5.0` as the number 5. */
export const operatorVersion = lenient(
  (value) => (typeof value === "number" ? value.toFixed(Number.isInteger(value * 10) ? 1 : 2) : value),
  z.union([z.enum(OPERATOR_BRANCHES), z.string().regex(patchLevel, { abort: true })], {
    error: ({ input }) =>
      `${show(input)} is not allowed; use ${OPERATOR_BRANCHES.join(", ")}, or one of them with its patch level, like 4.22.9`,
  }),
) as z.ZodType<OperatorVersion, OperatorVersion>;
const version = operatorVersion
  .optional()
  .describe(
    "The operator's branch, or its patch release, such as `4.22.9`. When it is given, features and releases that it lacks are refused.",
  );

export const operatorSettings = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("job").optional().describe("A Job runs `hypershift install` from the operator's image."),
    version,
    image: image.default(OPERATOR.image).describe("Pin it by digest: the default is a moving tag."),
    platformMonitoring: z
      .enum(["None", "OperatorOnly", "All"])
      .optional()
      .describe("What the management cluster's own monitoring scrapes."),
    metricsSet: z.enum(METRICS_SETS).optional().describe("Which metrics control planes expose."),
    techPreview: flag.default(false).describe("Turns on gated features, such as etcd backup."),
    extraArgs: z
      .array(matching(/^--[a-z0-9-]+(=.*)?$/, "one flag; write it as --name or --name=value"))
      .max(50)
      .default([])
      .describe("Further flags of `hypershift install`. They are stored in plain text."),
  }),
  z.strictObject({
    type: z.literal("existing").describe("Installed already, by MCE or by another stack."),
    version,
  }),
  z.strictObject({
    type: z.literal("rendered").describe("Your own render, so that every object shows in the diff."),
    version,
    manifests: z.string().meta({ acceptsFile: true }).describe("The output of `hypershift install render`."),
  }),
]);
export type OperatorSettings = z.output<typeof operatorSettings>;

const externalDomain = domain.describe(
  "Names API servers, as `api-NAME.domain`. It must differ from `baseDomain`.",
);

const externalDnsSettings = z.discriminatedUnion("type", [
  z.strictObject({
    type: z
      .literal("clientSecret")
      .optional()
      .describe("Logs in as a service principal, as upstream's does."),
    domain: externalDomain,
    ...zoneFields,
    image: image.optional().describe("Upstream's pinned image when omitted."),
  }),
  z.strictObject({
    type: z.literal("workloadIdentity").describe("Logs in with no secret. Needs `issuerUrl`."),
    domain: externalDomain,
    ...zoneFields,
    image: image.describe(
      "Upstream's pinned one has no workload identity. Red Hat's has it from 1.3, as has registry.k8s.io's.",
    ),
  }),
  z.strictObject({
    type: z.literal("existing").describe("Runs already, with its zone."),
    domain: externalDomain,
  }),
]);
export type ExternalDnsSettings = z.output<typeof externalDnsSettings>;

const privateLinkSettings = z.strictObject({
  resourceGroup: groupName
    .optional()
    .describe(
      "The group that holds the management cluster's load balancers. Not needed with an existing operator.",
    ),
  natSubnet: z
    .discriminatedUnion("type", [
      z.strictObject({
        type: z
          .literal("created")
          .optional()
          .describe("A new subnet for Private Link's address translation."),
        vnetId: resourceId("vnet").describe("The management cluster's VNet."),
        cidr: cidr.describe("A free range in it."),
      }),
      z.strictObject({
        type: z
          .literal("existing")
          .describe("Your subnet, with Private Link service network policies disabled."),
        id: resourceId("subnet").describe("In the management cluster's VNet."),
      }),
    ])
    .optional()
    .describe("Used by every private cluster that names none of its own."),
});

export const clientSecretSettings = z.strictObject({
  generation: integer(1).default(1).describe("Raise it to replace every client secret, with no gap."),
  lifetimeDays: integer(1, 730).default(365).describe("From the day that a secret is made."),
});

export const managementName = dnsLabel(40).describe(
  "Never changes: it is the provider's `clusterIdentifier`, the DNS owner ID, and part of derived names.",
);
export const runsOn = z
  .enum(["Azure", "AWS"])
  .default("Azure")
  .describe("On AWS it can host public clusters only.");

export const managementSettings = z.strictObject({
  name: managementName,
  context: anyText.optional().describe("The kubeconfig's context. Its current one when omitted."),
  runsOn,
  issuerUrl: httpsUrl
    .optional()
    .describe(
      "Its own service account issuer, byte for byte. With one, the operator needs no client secret.",
    ),
  namespaces: setOf(dnsLabel(), 250)
    .optional()
    .describe(
      "The namespaces to create for clusters. By default those that this stack's clusters use, or `clusters`.",
    ),
  operator: operatorSettings.prefault({}).describe("How the HyperShift operator is installed."),
  externalDns: externalDnsSettings
    .optional()
    .describe("Gives control planes DNS names, behind one shared router."),
  privateLink: privateLinkSettings.optional().describe("Lets the operator serve private clusters."),
  scaleFromZero: flag
    .default(false)
    .describe("Lets pools scale from no nodes. Upstream takes only a client secret for it."),
  etcdBackup: z
    .strictObject({ storageAccount: storageAccountSetting })
    .optional()
    .describe("Storage for etcd snapshots, with its identity and Secret. Needs `issuerUrl`."),
  clientSecrets: clientSecretSettings
    .prefault({})
    .describe("Of the service principals that the stack creates."),
  deletionProtection: flag
    .optional()
    .describe("On, unless the stack has clusters and every one of them has its own turned off."),
  rebaseline,
});
export type ManagementSettings = z.output<typeof managementSettings>;

export const platformSettings = z.strictObject({
  location: location.describe("The region of all that names none of its own."),
  cloud: z.enum(CLOUD_NAMES).default(DEFAULT_CLOUD).describe("Which of Azure's clouds."),
  tags: tags.optional().describe("Set on every Azure resource that takes tags."),
  dns: dnsSettings.describe("The public zone that the clusters' domains are in."),
  management: managementSettings.describe("The OpenShift cluster that runs the control planes."),
});
export type PlatformSettings = z.output<typeof platformSettings>;
