import { ResourceGroup } from "@pulumi/azure-native/resources";
import type { Provider } from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { mapValues } from "../../model/schema/objects";
import { existingGroup, newGroup } from "../azure/scopes";
import { ChangeGuard, deletionLock } from "../guard/change-guard";
import { EtcdKey } from "../hosted/etcd-key";
import { HostedCluster } from "../hosted/hosted-cluster";
import { NodePool } from "../hosted/node-pool";
import { ClusterIdentities } from "../identity/cluster-identities";
import { OidcIssuer } from "../identity/oidc-issuer";
import { kubernetesProvider } from "../kubernetes/provider";
import { ClusterNetwork } from "../network/cluster-network";
import { prechecked } from "../pulumi/arguments";
import { LibraryComponent } from "../pulumi/component";
import { NodeIdentity } from "../workloads/node-identity";
import { checkCluster, type ClusterArgs, clusterAzure } from "./args";
import { guardArgs } from "./guard";
import { clusterOutputs, type ClusterOutputs, type ClusterParts } from "./outputs";
import { hostedClusterArgs, identitiesArgs, networkArgs, poolArgs } from "./wiring";
import { type ClusterWorkloads, createWorkloads } from "./workloads";

/** The children of a `Cluster`. */
export interface ClusterResources extends ClusterParts {
  readonly nodePools: Readonly<Record<string, NodePool>>;
  /** It is absent when `identityResourceGroup` names an existing one. */
  readonly identityResourceGroup?: ResourceGroup;
}

/**
 * A hosted cluster with all that it needs: issuer, identities, network, etcd key, control plane and nodes.
 * It is made of the library's parts alone, and adds the guard against changes that would destroy it.
 *
 * @example
 * ```ts
 * new Cluster("demo", { platform, pullSecret, release: "4.22.9", nodePools: { workers: { replicas: 2 } } });
 * ```
 */
export class Cluster extends LibraryComponent implements ClusterParts {
  readonly issuer: OidcIssuer;
  readonly network: ClusterNetwork;
  readonly etcdKey: EtcdKey;
  readonly nodeIdentity?: NodeIdentity;
  readonly identities: ClusterIdentities;
  readonly hostedCluster: HostedCluster;
  readonly nodePools: Readonly<Record<string, NodePool>>;
  /** It is absent when there are no CredentialsRequests and no applications. */
  readonly workloads?: ClusterWorkloads;
  /** The cluster's URLs and IDs, none of which is secret. */
  readonly outputs: ClusterOutputs;
  /** The administrator's kubeconfig, as a secret. */
  readonly kubeconfig: pulumi.Output<string>;
  /** The component's children. Each has `resources` of its own. */
  readonly resources: ClusterResources;
  /** A Kubernetes provider for the hosted cluster, logged in as its administrator. It is created on first use. */
  declare readonly provider: Provider;

  constructor(name: string, args: ClusterArgs, opts?: pulumi.ComponentResourceOptions) {
    const checked = checkCluster(name, args, opts);
    super("Cluster", name, opts, checked.passed);
    const { cluster, platform, secrets } = checked;
    const { settings, infraId } = cluster;
    const { deletionProtection } = settings;
    const azure = clusterAzure(checked, opts);

    const guard = new ChangeGuard(name, guardArgs(checked, azure), { parent: this });
    const guarded = { parent: this, dependsOn: guard.passed };
    const onManagement = { ...guarded, providers: [platform.provider] };

    // Issuer, identities and vault share a resource group in which no identity of the cluster holds a role.
    const goesWithGroup = settings.identityResourceGroup === undefined;
    const { name: resourceGroup } = goesWithGroup
      ? newGroup(`${name}.identityGroup`, azure, cluster.identityGroup, {
          ...guarded,
          protect: deletionProtection,
        })
      : existingGroup(azure, cluster.identityGroup);
    const place = { azure, clusterName: cluster.name, resourceGroup };

    this.issuer = new OidcIssuer(
      name,
      { ...prechecked(settings.issuer), ...place, secrets, deletionProtection },
      guarded,
    );
    this.etcdKey = new EtcdKey(
      name,
      { ...prechecked(settings.encryption), ...place, goesWithGroup, deletionProtection },
      guarded,
    );
    this.network = new ClusterNetwork(name, networkArgs(cluster, azure), guarded);
    if (settings.nodeIdentity.type !== "none") {
      this.nodeIdentity = new NodeIdentity(
        name,
        { ...prechecked(settings.nodeIdentity), ...place, infraId },
        guarded,
      );
    }
    const { zone: publicZone, group: publicZoneGroup } = platform.publicZone;
    const trust = {
      ...place,
      infraId,
      issuer: this.issuer,
      scopes: { ...this.network.scopes, publicZone, publicZoneGroup },
    };
    this.identities = new ClusterIdentities(name, identitiesArgs(cluster, trust, this), guarded);
    this.hostedCluster = new HostedCluster(name, hostedClusterArgs(checked, azure, this), onManagement);
    this.nodePools = mapValues(
      settings.nodePools,
      (pool, key) => new NodePool(`${name}.${key}`, poolArgs(key, pool, this), onManagement),
    );

    this.kubeconfig = this.hostedCluster.kubeconfig;
    let provider: Provider | undefined;
    // Not a plain accessor, so that a subclass may have a `provider` of its own.
    if (!Reflect.has(this, "provider")) {
      Object.defineProperty(this, "provider", {
        configurable: true,
        get: () =>
          (provider ??= kubernetesProvider(
            `${name}.guest`,
            infraId,
            { kubeconfig: this.kubeconfig },
            guarded,
          )),
        set: (value: unknown) =>
          Object.defineProperty(this, "provider", { value, writable: true, enumerable: true }),
      });
    }
    this.workloads = createWorkloads(name, cluster, trust, this, guarded);

    const recorded = guard.allowNextSteps([this.hostedCluster.resource]);
    deletionLock(
      name,
      recorded.then(() => [this]),
      deletionProtection,
      this,
    );
    this.outputs = clusterOutputs(this, cluster, platform.publicZone);
    const { issuer, network, etcdKey, nodeIdentity, identities, hostedCluster, nodePools, workloads } = this;
    const [identityResourceGroup] = this.children(ResourceGroup);
    this.resources = {
      issuer,
      network,
      etcdKey,
      nodeIdentity,
      identities,
      hostedCluster,
      nodePools,
      workloads,
      identityResourceGroup,
    };
    const { apiUrl, consoleUrl, namespace, issuerUrl } = this.outputs;
    this.finish({ apiUrl, consoleUrl, namespace, infraId, issuerUrl });
  }
}
