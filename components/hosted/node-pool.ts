import { CustomResource } from "@pulumi/kubernetes/apiextensions";
import { ConfigMap } from "@pulumi/kubernetes/core/v1";
import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { shortHash } from "../../model/azure/names";
import { allowTeardown, when } from "../../model/schema/problem";
import { canonicalId } from "../../model/azure/resource-id";
import { releaseOf, reportedVersion } from "../../model/openshift/versions";
import { settingsOf } from "../../model/schema/parse";
import type { WithInputs } from "../../model/schema/shapes";
import { everyOperation, lifecycleAnnotations } from "../kubernetes/objects";
import { mergePatch, unlessEmpty, valueAt } from "../../model/schema/objects";
import { type Ready, readyOf } from "../pulumi/outputs";
import { API_VERSION } from "../../model/upstream/hypershift";
import type { AzureMachineSpec, NodePoolSpec } from "../../model/upstream/specs";
import { poolSettings, type PoolSettings, type Zone } from "../../model/cluster/pools/settings";
import { nodePoolName, replicasOf, vmSizeOf, zonesOf } from "../../model/cluster/pools/sizes";
import { poolConfigProblems, poolProblems, versionsOf } from "../../model/cluster/control-plane/rules";

/** Changes with what rolls a pool from outside its spec, so that the provider updates the pool and waits for it. */
const CONFIG_HASH_ANNOTATION = "hypershift-azure/config-hash";

/** What a pool needs to know of its cluster. */
export interface ControlPlaneRef extends Ready {
  readonly clusterName: string;
  readonly namespace: string;
  readonly release: string;
  readonly subnetId: pulumi.Input<string>;
  /** Stands for those of its settings that roll every pool. When it changes, `up` waits for the pools. */
  readonly nodeConfigHash?: string;
  /** When it is false, a machine config that stalls the pool is only a warning, so that the cluster can be removed. */
  readonly deletionProtection?: boolean;
  /** The HostedCluster, when it is in this stack. */
  readonly resource?: pulumi.Resource;
}

export type NodePoolArgs = z.input<typeof poolSettings> & {
  readonly cluster: ControlPlaneRef;
  /** The NodePools are named `CLUSTER-POOL`, or `CLUSTER-POOL-ZONE`. */
  readonly poolName: string;
  /** The subnet that `ClusterNetwork` made for `subnetCidr`. */
  readonly createdSubnetId?: pulumi.Input<string>;
  /** Machine configs whose text is known only later. */
  readonly lateMachineConfigs?: Readonly<Record<string, pulumi.Input<string>>>;
};

/** Worker nodes: one NodePool, or one in each zone. They start, and upgrade, only after the control plane has. */
export class NodePool extends pulumi.ComponentResource {
  readonly resources: readonly CustomResource[];

  constructor(name: string, args: NodePoolArgs, opts?: pulumi.ComponentResourceOptions) {
    const { cluster, poolName, createdSubnetId, lateMachineConfigs, ...rest } = args;
    const pool = settingsOf(`NodePool(${name})`, poolSettings, rest, (own) => [
      ...poolProblems(own, versionsOf(cluster, undefined)),
      ...allowTeardown(
        poolConfigProblems(own),
        cluster.deletionProtection,
        "the cluster's deletionProtection",
      ),
      ...when(
        own.subnetCidr && !createdSubnetId,
        "subnetCidr",
        "needs a subnet; create it with ClusterNetwork's extraSubnets, and pass createdSubnetId",
      ),
    ]);
    super("hypershift-azure:index:NodePool", name, {}, opts);
    const { clusterName, namespace } = cluster;
    const dependsOn = readyOf(cluster);

    const configMaps = (
      entry: "config" | "tuning",
      texts: Record<string, pulumi.Input<string>>,
    ): { name: string }[] =>
      Object.entries(texts).map(([key, text]) => {
        const mapName = `${key}-${shortHash(10, clusterName, poolName, entry, key)}`;
        const content = { metadata: { name: mapName, namespace }, data: { [entry]: text } };
        dependsOn.push(
          new ConfigMap(`${name}.${entry}.${key}`, content, { parent: this, dependsOn: readyOf(cluster) }),
        );
        return { name: mapName };
      });
    const config = unlessEmpty(configMaps("config", { ...pool.machineConfigs, ...lateMachineConfigs }));
    const tuningConfig = unlessEmpty(configMaps("tuning", pool.tuningConfigs));
    const subnetID = pulumi.output(createdSubnetId ?? pool.subnetId ?? cluster.subnetId).apply(canonicalId);
    const release = releaseOf(pool.release ?? cluster.release);
    const configHash = shortHash(10, JSON.stringify([cluster.nodeConfigHash, pool.machineConfigs]));

    this.resources = zonesOf(pool).map((zone) => {
      const spec: WithInputs<NodePoolSpec> = {
        clusterName,
        release: { image: release.image },
        arch: pool.arch,
        // Left out when autoscaling, where the size is the autoscaler's.
        replicas: replicasOf(pool),
        autoScaling: pool.autoscaling,
        platform: { type: "Azure", azure: { ...machineOf(pool, zone), subnetID } },
        management: { autoRepair: pool.autoRepair, ...upgradeOf(pool) },
        nodeLabels: unlessEmpty(pool.labels),
        taints: unlessEmpty(pool.taints),
        nodeDrainTimeout: pool.drainTimeout,
        nodeVolumeDetachTimeout: pool.volumeDetachTimeout,
        config,
        tuningConfig,
      };
      const patched = mergePatch(spec, pool.overrides);
      const annotations = {
        ...lifecycleAnnotations(statesToAwait(pool, patched)),
        [CONFIG_HASH_ANNOTATION]: configHash,
      };
      return new CustomResource(
        zone ? `${name}.zone-${zone}` : name,
        {
          apiVersion: API_VERSION,
          kind: "NodePool",
          metadata: { name: nodePoolName(clusterName, poolName, zone), namespace, annotations },
          spec: patched,
        },
        {
          parent: this,
          dependsOn,
          // The operator removes the pools of a deleted cluster at once. Removed before it, they would drain in vain.
          deletedWith: cluster.resource,
          customTimeouts: everyOperation(pool.timeout),
        },
      );
    });
    this.registerOutputs();
  }
}

/** Ready stays true through a roll and a resize. `spec` has the overrides in it. */
function statesToAwait({ upgrade }: PoolSettings, spec: unknown): string[] {
  const replicas = valueAt(spec, "replicas");
  // The operator may never write a count of zero, so that cannot be awaited.
  if (replicas === 0 || valueAt(spec, "pausedUntil")) return [];
  const size = [
    ...(valueAt(spec, "autoScaling.min") === 0 ? [] : ["condition=Ready"]),
    ...(typeof replicas === "number" ? [`jsonpath={.status.replicas}=${replicas}`] : []),
  ];
  // These nodes stay as they are until someone deletes them.
  if (valueAt(spec, "management.replace.strategy") === "OnDelete") return size;
  const image = valueAt(spec, "release.image");
  const version = typeof image === "string" && reportedVersion(releaseOf(image));
  const updates = ["UpdatingVersion", "UpdatingConfig"];
  return [
    ...size,
    ...[...updates, "UpdatingPlatformMachineTemplate"].map((type) => `condition=${type}=False`),
    // An update in place that has failed is not updating either.
    ...(upgrade.type === "inPlace" ? updates : []).map(
      (type) => `jsonpath={.status.conditions[?(@.type=="${type}")].reason}=AsExpected`,
    ),
    ...(version ? [`jsonpath={.status.version}=${version}`] : []),
  ];
}

function machineOf(pool: PoolSettings, zone: Zone | undefined): Omit<AzureMachineSpec, "subnetID"> {
  const { osDisk, bootDiagnostics } = pool;
  return {
    vmSize: vmSizeOf(pool),
    availabilityZone: zone,
    image: imageOf(pool),
    // Left unset, size and type would reach Azure as 0 and "".
    osDisk: {
      sizeGiB: osDisk.sizeGiB,
      diskStorageAccountType: osDisk.type ?? (osDisk.ephemeral ? "Standard_LRS" : "Premium_LRS"),
      persistence: osDisk.ephemeral ? "Ephemeral" : undefined,
      encryptionSetID: osDisk.encryptionSetId,
    },
    // The CRD's default is Enabled, with which no node starts in a fresh subscription.
    encryptionAtHost: pool.encryptionAtHost ? "Enabled" : "Disabled",
    diagnostics:
      bootDiagnostics.type === "storageAccount"
        ? { storageAccountType: "UserManaged", userManaged: { storageAccountURI: bootDiagnostics.url } }
        : { storageAccountType: bootDiagnostics.type === "disabled" ? "Disabled" : "Managed" },
  };
}

function imageOf({ image }: PoolSettings): AzureMachineSpec["image"] {
  if (image.type === "gallery") return { type: "ImageID", imageID: image.id };
  if (image.type !== "marketplace")
    return { type: "AzureMarketplace", azureMarketplace: { imageGeneration: image.generation } };
  const { type: _type, ...azureMarketplace } = image;
  return { type: "AzureMarketplace", azureMarketplace };
}

function upgradeOf({ upgrade }: PoolSettings): NodePoolSpec["management"] {
  if (upgrade.type === "inPlace")
    return { upgradeType: "InPlace", inPlace: { maxUnavailable: upgrade.maxUnavailable } };
  if (upgrade.type === "onDelete") return { upgradeType: "Replace", replace: { strategy: "OnDelete" } };
  const { maxSurge, maxUnavailable } = upgrade;
  return {
    upgradeType: "Replace",
    replace: { strategy: "RollingUpdate", rollingUpdate: { maxSurge, maxUnavailable } },
  };
}
