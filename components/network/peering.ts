import { VirtualNetworkPeering } from "@pulumi/azure-native/network";
import type * as pulumi from "@pulumi/pulumi";
import { isCreated } from "../../model/cluster/network/rules";
import type { NetworkSettings } from "../../model/cluster/network/settings";
import { type AzureContext, azureOptions } from "../azure/context";
import { existingAt, type Located } from "./located";

/** What Azure reports of the two ends. It changes when the other side is peered, or its ranges change. */
const PEERING_STATUS = [
  "peeringState",
  "peeringSyncLevel",
  "localAddressSpace",
  "localVirtualNetworkAddressSpace",
  "remoteAddressSpace",
  "remoteVirtualNetworkAddressSpace",
  "remoteBgpCommunities",
];

export interface PeeringArgs {
  readonly azure: AzureContext;
  readonly settings: NetworkSettings;
  readonly vnet: Located;
  /** The name of the hub's side. */
  readonly peeringName: string;
  /** Azure refuses to write a VNet's children in parallel. */
  readonly lastVnetWrite: pulumi.Resource[];
}

export function peerWithHub(
  name: string,
  args: PeeringArgs,
  parent: pulumi.Resource,
): VirtualNetworkPeering[] {
  const { settings, vnet } = args;
  if (!isCreated(settings) || !settings.hub) return [];
  const { vnetId, peerBack, useRemoteGateways } = settings.hub;
  const hub = existingAt(args.azure, vnetId, "hub");
  const peer = (
    key: string,
    [from, to]: [Located, Located],
    own: object,
    dependsOn: pulumi.Resource[],
  ): VirtualNetworkPeering =>
    new VirtualNetworkPeering(
      `${name}.${key}`,
      {
        resourceGroupName: from.group.name,
        virtualNetworkName: from.name,
        remoteVirtualNetwork: { id: to.id },
        allowVirtualNetworkAccess: true,
        allowForwardedTraffic: true,
        ...own,
      },
      azureOptions({ parent, dependsOn }, PEERING_STATUS),
    );
  // The hub must offer its gateway before a spoke may use it.
  const hubSide = { virtualNetworkPeeringName: args.peeringName, allowGatewayTransit: useRemoteGateways };
  const fromHub = peerBack ? [peer("from-hub", [hub, vnet], hubSide, args.lastVnetWrite)] : [];
  const spokeSide = { virtualNetworkPeeringName: "hub", useRemoteGateways };
  return [...fromHub, peer("to-hub", [vnet, hub], spokeSide, peerBack ? fromHub : args.lastVnetWrite)];
}
