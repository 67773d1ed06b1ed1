import type * as pulumi from "@pulumi/pulumi";
import type { ResolvedCluster } from "../../model/cluster/resolve";
import type { AzureContext } from "../azure/context";
import type { ClusterNetwork } from "../network/cluster-network";
import { PublicZone, type PublicZoneRef } from "../network/public-zone";

interface OwnZoneArgs {
  readonly cluster: ResolvedCluster;
  readonly azure: AzureContext;
  readonly network: ClusterNetwork;
  /** The zone of the base domain. */
  readonly shared: PublicZoneRef;
}

/** A public zone for the cluster's domain. It is in the managed resource group, where the ingress operator holds its role already. */
export function ownZone(
  name: string,
  { cluster, azure, network, shared }: OwnZoneArgs,
  opts: pulumi.ComponentResourceOptions,
): PublicZoneRef {
  const created = new PublicZone(
    name,
    {
      azure,
      domain: cluster.domain,
      addTo: network.resourceGroup,
      parentZoneId: shared.zone.id,
      parentSubscriptionId: shared.subscriptionId,
      deletionProtection: cluster.settings.deletionProtection,
    },
    opts,
  );
  return {
    domain: shared.domain,
    zone: created.zone,
    group: network.scopes.managedGroup,
    ready: created.ready,
  };
}
