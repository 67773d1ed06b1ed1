import { z } from "zod";
import { parseResourceId, canonicalId } from "../../azure/resource-id";
import {
  cidr,
  dnsLabel,
  document,
  duration,
  flag,
  httpsUrl,
  integer,
  labelKey,
  labelValue,
  lenient,
  mapOf,
  matching,
  release,
  resourceId,
  setOf,
  taintEffect,
} from "../../schema/fields";
import { either, patchOf } from "../../schema/shapes";
import { MAX_ID_LENGTHS } from "../../upstream/hypershift";
import type { NodePoolSpec } from "../../upstream/specs";
import { readManifests } from "../../openshift/manifests";

const MAX_NODES = 2000;
const ZONES = ["1", "2", "3"] as const;
export type Zone = (typeof ZONES)[number];
const zone = lenient(
  (value) => (typeof value === "number" ? String(value) : value),
  z.enum(ZONES),
) as z.ZodType<Zone, Zone | 1 | 2 | 3>;

const countOrPercent = z.union([
  integer(0, MAX_NODES),
  matching(/^(100|[1-9]?\d)%$/, "a count or a percentage"),
]);

const vmImage = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("release").optional().describe("The marketplace image that the release names."),
    generation: z.enum(["Gen1", "Gen2"]).default("Gen2").describe("The Hyper-V generation."),
  }),
  z.strictObject({
    type: z.literal("marketplace").describe("A marketplace image of your choice."),
    publisher: matching(
      /^[a-z0-9][a-z0-9_-]{2,49}$/,
      "a publisher; use 3 to 50 lower-case letters, digits, - and _",
    ),
    offer: matching(/^[\w.-]{1,255}$/, "an offer; copy it from `az vm image list`"),
    sku: matching(/^[a-z0-9_-]{1,255}$/, "a SKU; use lower-case letters, digits, - and _"),
    version: matching(
      /^(?=.{1,32}$)(\d+\.\d+\.\d+|latest)$/,
      "an image version; use three numbers, or latest",
    ),
  }),
  z.strictObject({
    type: z.literal("gallery").describe("Your own image. Node pool management gets to read it."),
    id: matching(
      /^(?=.{1,255}$)\/(subscriptions\/[\w-]+\/resourceGroups\/[\w().-]+\/providers\/Microsoft\.Compute|(community|shared)Galleries)\/\S+$/i,
      "an image's ID of at most 255 characters; give it whole, from /subscriptions/ or /CommunityGalleries/",
      (text) => (parseResourceId(text)?.resourceGroup ? canonicalId(text) : text),
    ),
  }),
]);

const osDisk = z.strictObject({
  sizeGiB: integer(16, 32_767).default(120).describe("In GiB."),
  type: z
    .enum(["Premium_LRS", "StandardSSD_LRS", "Standard_LRS"], {
      error: ({ input }) =>
        input === "UltraSSD_LRS" || input === "PremiumV2_LRS"
          ? `"${input}" cannot hold an operating system, so no VM would boot; use Premium_LRS, StandardSSD_LRS or Standard_LRS`
          : undefined,
    })
    .optional()
    .describe("`Premium_LRS` when omitted, or `Standard_LRS` for an ephemeral disk, which takes no other."),
  ephemeral: flag.default(false).describe("On the VM's own disk, which its size must have."),
  encryptionSetId: resourceId("diskEncryptionSet")
    .optional()
    .describe("The components that need it get to read it."),
});

const upgrade = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("replace").optional().describe("New nodes replace the old, a few at a time."),
    maxSurge: countOrPercent.default(1).describe("Extra nodes during an update."),
    maxUnavailable: countOrPercent.default(0).describe("Nodes that may be out of service at once."),
  }),
  z.strictObject({ type: z.literal("onDelete").describe("A node is replaced only when you delete it.") }),
  z.strictObject({
    type: z.literal("inPlace").describe("Nodes are updated and rebooted. Fixed at creation."),
    maxUnavailable: countOrPercent.default(1).describe("Nodes that are updated at once."),
  }),
]);

const manifest = document((text) => {
  const read = readManifests(text);
  if ("fault" in read) return read.fault;
  return read.objects.length === 0 ? "is empty; give a manifest, or remove this entry" : undefined;
});
/** The CRD takes ten of each kind. */
const manifests = mapOf(dnsLabel(30), manifest, 10).default({});

const poolFields = z.strictObject({
  replicas: integer(0, MAX_NODES)
    .optional()
    .describe("Nodes in each zone. 2 when `autoscaling` is omitted too."),
  autoscaling: z
    .strictObject({ min: integer(0, MAX_NODES), max: integer(1, MAX_NODES) })
    .optional()
    .describe("Bounds for each zone. A `min` of 0 needs `management.scaleFromZero`."),
  release: release.optional().describe("Holds the pool back. The cluster's release when omitted."),
  arch: z
    .enum(["amd64", "arm64"])
    .default("amd64")
    .describe("The processors' architecture, which `vmSize` must have."),
  vmSize: matching(
    /^(?=.{1,255}$)(Standard_|Basic_)?[A-Z]+\d+(-\d+)?[abdilmptsCNP]*(_[A-Z]*\d+[A-Z]*)?(_v\d+)?$/,
    "a VM size that HyperShift's CRD accepts; write it like Standard_D4s_v5, in that letter case",
    // The portal shows a size without its tier. The CRD takes that, but Azure's API knows only the whole name.
    (text) => text.replace(/^(?=[A-Z]+\d)/, "Standard_"),
  )
    .optional()
    .describe("`Standard_D4s_v5` when omitted, or `Standard_D4ps_v5` on arm64."),
  zones: setOf(zone, 3).default([]).describe("One NodePool is made for each."),
  image: vmImage.prefault({}).describe("What the VMs boot from."),
  osDisk: osDisk.prefault({}).describe("The operating system's disk."),
  encryptionAtHost: flag
    .default(false)
    .describe("Needs the subscription's EncryptionAtHost feature, which `doctor` checks."),
  bootDiagnostics: z
    .discriminatedUnion("type", [
      z.strictObject({ type: z.literal("managed").optional().describe("Stored by Azure.") }),
      z.strictObject({ type: z.literal("disabled").describe("Not stored.") }),
      z.strictObject({
        type: z.literal("storageAccount").describe("Stored in your account."),
        url: httpsUrl.describe("The account's blob endpoint."),
      }),
    ])
    .prefault({})
    .describe("Where the VMs' serial logs go."),
  subnetCidr: cidr.optional().describe("Creates a subnet for this pool alone."),
  subnetId: resourceId("subnet", MAX_ID_LENGTHS.subnet)
    .optional()
    .describe("Your subnet in the cluster's VNet, with the cluster's security group."),
  labels: mapOf(labelKey, labelValue, 100).default({}).describe("Set on the nodes."),
  taints: z
    .array(z.strictObject({ key: labelKey, value: labelValue.optional(), effect: taintEffect }))
    .max(50)
    .default([])
    .describe("Set on the nodes."),
  upgrade: upgrade.prefault({}).describe("How nodes take a new release or configuration."),
  autoRepair: flag.default(false).describe("Replaces nodes that stay unhealthy."),
  drainTimeout: duration.prefault("30m").describe("`0s` waits without limit, which can hang a teardown."),
  volumeDetachTimeout: duration
    .prefault("10m")
    .describe("How long a node's removal waits for its volumes to detach."),
  machineConfigs: manifests.describe("MachineConfig, KubeletConfig and the like, by a name of your choice."),
  tuningConfigs: manifests.describe("Tuned and PerformanceProfile manifests, by a name of your choice."),
  timeout: duration.prefault("2h").describe("How long `up` waits for the nodes."),
  overrides: patchOf<NodePoolSpec>("NodePool"),
});

export const poolSettings = either(either(poolFields, "replicas", "autoscaling"), "subnetCidr", "subnetId");
export type PoolSettings = z.output<typeof poolSettings>;
