import * as pulumi from "@pulumi/pulumi";
import { ChangeGuard, deletionLock } from "../guard/change-guard";
import { EtcdKey } from "../hosted/etcd-key";
import { HostedCluster, type HostedClusterArgs } from "../hosted/hosted-cluster";
import { NodePool, type NodePoolArgs } from "../hosted/node-pool";
import type { PoolSettings } from "../../model/cluster/pools/settings";
import { hostedClusterSettings } from "../../model/cluster/control-plane/settings";
import { ClusterIdentities, type ClusterIdentitiesArgs } from "../identity/cluster-identities";
import { OidcIssuer } from "../identity/oidc-issuer";
import { ClusterNetwork, type ClusterNetworkArgs } from "../network/cluster-network";
import { settingsIn } from "../../model/schema/parse";
import { type AzureArgs, azureContext, existingGroup, newGroup } from "../azure/context";
import { mapValues } from "../../model/schema/objects";
import { NodeIdentity } from "../workloads/node-identity";
import { type CheckedArgs, checkedArgs, type ClusterArgs } from "./args";
import { extraGrantsOf } from "./extra-grants";
import { guardArgs } from "./guard";
import { optionalComponents } from "../../model/cluster/resolve";
import { type ClusterOutputs, type ClusterParts, outputsOf } from "./outputs";
import { clusterWarnings } from "../../model/cluster/warnings";
import { type ClusterWorkloads, workloadsOf } from "./workloads";

/**
 * A hosted cluster with all that it needs: issuer, identities, network, etcd key, control plane and nodes.
 * It is made of the library's parts alone, and adds the guard against changes that would destroy it.
 */
export class Cluster extends pulumi.ComponentResource implements ClusterParts {
  readonly issuer: OidcIssuer;
  readonly network: ClusterNetwork;
  readonly etcdKey: EtcdKey;
  readonly nodeIdentity?: NodeIdentity;
  readonly identities: ClusterIdentities;
  readonly hostedCluster: HostedCluster;
  readonly nodePools: Readonly<Record<string, NodePool>>;
  /** Absent when there are no CredentialsRequests and no applications. */
  readonly workloads?: ClusterWorkloads;
  readonly outputs: ClusterOutputs;
  /** The administrator's, as a secret. */
  readonly kubeconfig: pulumi.Output<string>;

  constructor(name: string, args: ClusterArgs, opts?: pulumi.ComponentResourceOptions) {
    const checked = checkedArgs(name, args);
    super("hypershift-azure:index:Cluster", name, {}, opts);
    const { cluster, layout, platform, secrets, pathOf } = checked;
    const { deletionProtection } = cluster;
    const azure = azureContext(checked.azure, this);
    for (const { path, message } of clusterWarnings(cluster, layout, azure)) {
      void pulumi.log.warn(`${pathOf(path)}: ${message}`, this);
    }

    const guard = new ChangeGuard(name, guardArgs({ ...checked, azure }), { parent: this });
    const guarded = { parent: this, dependsOn: guard.passed };
    const onManagement = { ...guarded, providers: [platform.provider] };

    // Issuer, identities and vault share a group in which no identity of the cluster holds a role.
    const goesWithGroup = cluster.identityResourceGroup === undefined;
    const { name: resourceGroup } = goesWithGroup
      ? newGroup(`${name}.identityGroup`, azure, layout.identityGroup, {
          ...guarded,
          protect: deletionProtection,
        })
      : existingGroup(azure, layout.identityGroup);
    const place = { azure, clusterName: layout.name, resourceGroup };
    const home = { ...place, infraId: layout.infraId };

    this.issuer = new OidcIssuer(name, { ...cluster.issuer, ...place, secrets, deletionProtection }, guarded);
    this.etcdKey = new EtcdKey(
      name,
      { ...cluster.encryption, ...place, goesWithGroup, deletionProtection },
      guarded,
    );
    this.network = new ClusterNetwork(name, networkArgs(checked, azure), guarded);
    if (cluster.nodeIdentity.type !== "none") {
      this.nodeIdentity = new NodeIdentity(name, { ...cluster.nodeIdentity, ...home }, guarded);
    }
    const { zone: publicZone, group: publicZoneGroup } = platform.publicZone;
    const trust = {
      ...home,
      issuer: this.issuer,
      scopes: { ...this.network.scopes, publicZone, publicZoneGroup },
    };
    this.identities = new ClusterIdentities(name, this.identitiesArgs(checked, trust), guarded);
    this.hostedCluster = new HostedCluster(name, this.hostedClusterArgs(checked, azure), onManagement);
    this.nodePools = mapValues(
      cluster.nodePools,
      (pool, key) => new NodePool(`${name}.${key}`, this.poolArgs(key, pool), onManagement),
    );
    this.workloads = workloadsOf(
      name,
      cluster,
      { ...trust, hostedCluster: this.hostedCluster, pathOf },
      guarded,
    );

    guard.allowNextSteps([this.hostedCluster.resource]);
    deletionLock(name, [this], deletionProtection, this);
    this.outputs = outputsOf(this, layout, platform.publicZone, azure.location);
    this.kubeconfig = this.hostedCluster.kubeconfig;
    this.registerOutputs();
  }

  private identitiesArgs({ cluster }: CheckedArgs, trust: ClusterIdentitiesArgs): ClusterIdentitiesArgs {
    return {
      ...trust,
      azure: { ...trust.azure, location: cluster.identityLocation ?? trust.azure.location },
      roles: cluster.roles,
      existing: cluster.identities,
      optional: optionalComponents(cluster),
      disabledCapabilities: cluster.capabilities.disabled,
      extraGrants: { ...extraGrantsOf(cluster, this.nodeIdentity), kms: this.etcdKey.grants },
    };
  }

  private hostedClusterArgs(
    { cluster, layout, platform, pullSecret }: CheckedArgs,
    azure: AzureArgs,
  ): HostedClusterArgs {
    const { topology, privateLink } = cluster;
    return {
      ...settingsIn(hostedClusterSettings, cluster),
      ...(topology === "Public"
        ? { topology, privateLink: undefined }
        : { topology, privateLink: { ...privateLink, natSubnetId: layout.natSubnetId } }),
      azure,
      clusterName: layout.name,
      infraId: layout.infraId,
      pullSecret,
      issuer: this.issuer,
      identities: this.identities.refs,
      nodeIdentityId: this.nodeIdentity?.resourceId,
      network: this.network,
      etcdKey: this.etcdKey.ref,
      publicZone: platform.publicZone,
      operator: { version: platform.facts.operatorVersion, ready: platform.ready },
      externalDnsDomain: layout.externalDnsDomain,
      deletionProtection: cluster.deletionProtection,
    };
  }

  private poolArgs(poolName: string, pool: PoolSettings): NodePoolArgs {
    return {
      ...pool,
      poolName,
      cluster: this.hostedCluster,
      createdSubnetId: this.network.extraSubnetIds[poolName],
      lateMachineConfigs: this.nodeIdentity?.machineConfigs,
    };
  }
}

function networkArgs({ cluster, layout }: CheckedArgs, azure: AzureArgs): ClusterNetworkArgs {
  const ownSubnets = Object.entries(cluster.nodePools).flatMap(([key, { subnetCidr }]) =>
    subnetCidr ? [[key, subnetCidr]] : [],
  );
  return {
    ...cluster.network,
    azure,
    clusterName: layout.name,
    infraId: layout.infraId,
    clusterDomain: layout.domain,
    resourceGroup: cluster.resourceGroup,
    nodes: layout.nodes,
    extraSubnets: Object.fromEntries(ownSubnets),
    deletionProtection: cluster.deletionProtection,
  };
}
