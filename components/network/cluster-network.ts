import {
  NetworkSecurityGroup,
  Subnet,
  type SubnetArgs,
  VirtualNetwork,
  VirtualNetworkPeering,
} from "@pulumi/azure-native/network";
import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { type ClusterNames, clusterNames, fitName } from "../../model/azure/names";
import { RESOURCE_TYPES } from "../../model/azure/resource-id";
import { settingsOf } from "../../model/schema/parse";
import {
  type AzureArgs,
  azureContext,
  type AzureContext,
  azureOptions,
  existingGroup,
  type Group,
  groupResource,
  placedIn,
  type Scope,
} from "../azure/context";
import { mapValues } from "../../model/schema/objects";
import { after, type Ready } from "../pulumi/outputs";
import { NAME_LIMITS } from "../../model/upstream/azure";
import type { ScopeName } from "../../model/upstream/identities";
import { type EgressArgs, loadBalancer, natGateway } from "./egress";
import { createdIn, existingAt, type Located } from "./located";
import { privateZone } from "./private-zone";
import {
  existingVnetId,
  isCreated,
  networkProblems,
  outboundRuleOf,
  subnetCidrOf,
} from "../../model/cluster/network/rules";
import { networkSettings, type NetworkSettings } from "../../model/cluster/network/settings";

/** What a hosted cluster needs to know of its network. */
export interface NetworkRef extends Ready {
  /** The managed resource group, where the cluster puts its machines. */
  readonly resourceGroup: pulumi.Input<string>;
  readonly vnetId: pulumi.Input<string>;
  readonly subnetId: pulumi.Input<string>;
  readonly securityGroupId: pulumi.Input<string>;
  readonly privateZoneId: pulumi.Input<string>;
  readonly clusterCidr: string;
  readonly serviceCidr: string;
  readonly hostPrefix?: number;
  /** Join `apiAllowedCidrs`, which would otherwise shut a public cluster's own nodes out. */
  readonly egressAddresses?: pulumi.Input<string[]>;
}

export type ClusterNetworkArgs = z.input<typeof networkSettings> & {
  readonly azure: AzureArgs;
  readonly clusterName: string;
  readonly infraId: string;
  /** `NAME.baseDomain`, which names the private zone. */
  readonly clusterDomain: string;
  /** Your group, for all that is created here. Upstream's three groups when omitted. */
  readonly resourceGroup?: string;
  /** The pools' maximum plus surge, which sizes the outbound rule. */
  readonly nodes: number;
  /** Further subnets to create, as ranges by name. */
  readonly extraSubnets?: Readonly<Record<string, string>>;
  readonly deletionProtection?: boolean;
};

type GroupPurpose = "managedGroup" | "vnetGroup" | "securityGroupGroup";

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

/** A cluster's resource groups, VNet, subnets, security group, private zone and egress. Nothing brought is changed. */
export class ClusterNetwork extends pulumi.ComponentResource implements NetworkRef {
  readonly resourceGroup: pulumi.Output<string>;
  readonly vnetId: pulumi.Output<string>;
  readonly subnetId: pulumi.Output<string>;
  readonly extraSubnetIds: Readonly<Record<string, pulumi.Output<string>>>;
  readonly securityGroupId: pulumi.Output<string>;
  readonly privateZoneId: pulumi.Output<string>;
  readonly clusterCidr: string;
  readonly serviceCidr: string;
  readonly hostPrefix: number;
  /** Where the nodes' traffic comes from, for others' allow lists. Empty when the way out is yours. */
  readonly egressAddresses: pulumi.Output<string[]>;
  readonly scopes: Readonly<Record<Exclude<ScopeName, "publicZone" | "publicZoneGroup">, Scope>>;
  readonly ready: readonly pulumi.Resource[] = [this];

  private readonly child: string;
  private readonly azure: AzureContext;
  private readonly names: ClusterNames;
  private readonly group: (purpose: GroupPurpose, dependsOn?: pulumi.Resource[]) => Group;
  private readonly createdGroups: Partial<Record<GroupPurpose, pulumi.Resource>> = {};
  /** Azure refuses to write a VNet's children in parallel, so each waits for the last. */
  private lastVnetWrite: pulumi.Resource[] = [];

  constructor(name: string, args: ClusterNetworkArgs, opts?: pulumi.ComponentResourceOptions) {
    const {
      azure,
      clusterName,
      infraId,
      clusterDomain,
      resourceGroup,
      nodes,
      extraSubnets,
      deletionProtection,
      ...rest
    } = args;
    const settings = settingsOf(`ClusterNetwork(${name})`, networkSettings, rest, (network) =>
      networkProblems(network, { nodes, addresses: 0 }, clusterDomain),
    );
    super("hypershift-azure:index:ClusterNetwork", name, {}, opts);
    this.child = name;
    this.azure = azureContext(azure, this);
    this.names = clusterNames(clusterName, infraId);
    this.group = (purpose, dependsOn) => {
      if (resourceGroup !== undefined) return existingGroup(this.azure, resourceGroup);
      const options = { parent: this, protect: deletionProtection, dependsOn };
      const resource = groupResource(`${name}.${purpose}`, this.azure, this.names[purpose], options);
      this.createdGroups[purpose] = resource;
      return existingGroup(this.azure, this.names[purpose], [resource]);
    };
    const egressIn = (group: Group): EgressArgs => ({
      placement: placedIn(this.azure, group.name),
      infraId,
      deletedWith: this.createdGroups.managedGroup,
    });

    // What the cluster leaves in the managed resource group holds on to the subnets, so that group is deleted first,
    // and so created last. The exception is a NAT gateway, which lies in that group and must outlive the subnets.
    const { egress } = settings;
    const earlyGroup = egress.type === "natGateway" ? this.group("managedGroup") : undefined;
    const gateway =
      earlyGroup && egress.type === "natGateway"
        ? natGateway(name, egressIn(earlyGroup), egress.addresses, this)
        : undefined;
    const securityGroup = this.securityGroup(settings.securityGroupId);
    const vnet = this.vnet(settings);
    // Where the VNet takes its subnets along, the managed resource group need not wait for each to be created.
    const subnetOwner = gateway || resourceGroup !== undefined ? undefined : vnet.resource;

    const attached = {
      networkSecurityGroup: { id: securityGroup.id },
      ...(gateway && { natGateway: { id: gateway.id } }),
      ...(egress.type === "routeTable" && { routeTable: { id: egress.routeTableId } }),
    };
    const subnet = (key: string, subnetName: string, addressPrefix?: string): pulumi.Output<string> =>
      this.subnet(key, vnet, { subnetName, addressPrefix, ...attached }, subnetOwner);
    this.subnetId =
      settings.type === "existingSubnet"
        ? pulumi.output(settings.subnetId)
        : subnet("subnet", isCreated(settings) ? "default" : infraId, subnetCidrOf(settings));
    this.extraSubnetIds = mapValues(extraSubnets ?? {}, (cidr, key) =>
      subnet(`subnet.${key}`, fitName(`${infraId}-${key}`, NAME_LIMITS.networkResource), cidr),
    );
    const managedGroup =
      earlyGroup ?? this.group("managedGroup", subnetOwner ? [subnetOwner] : this.lastVnetWrite);
    const outboundAddresses = loadBalancer(name, egressIn(managedGroup), outboundRuleOf(egress, nodes), this);
    this.peerWithHub(settings, vnet);
    this.privateZoneId = privateZone(
      name,
      {
        azure: this.azure,
        settings,
        domain: clusterDomain,
        group: managedGroup,
        vnet,
        linkName: this.names.vnet,
        deletedWith: this.createdGroups.managedGroup,
      },
      this,
    );

    this.resourceGroup = managedGroup.name;
    this.vnetId = vnet.id;
    this.securityGroupId = securityGroup.id;
    this.clusterCidr = settings.clusterCidr;
    this.serviceCidr = settings.serviceCidr;
    this.hostPrefix = settings.hostPrefix;
    this.egressAddresses = gateway?.addresses ?? outboundAddresses;
    this.scopes = {
      managedGroup,
      vnetGroup: vnet.group,
      securityGroupGroup: securityGroup.group,
      vnet: { key: "network/vnet", id: vnet.id },
      securityGroup: { key: "network/nsg", id: securityGroup.id },
    };
    this.registerOutputs();
  }

  // Here and below, lists of children stay unset: the provider then keeps what others added, where `[]` erases it.
  private vnet(settings: NetworkSettings): Located {
    if (!isCreated(settings)) return existingAt(this.azure, existingVnetId(settings) ?? "");
    const group = this.group("vnetGroup");
    const vnet = new VirtualNetwork(
      this.child,
      {
        ...placedIn(this.azure, group.name),
        virtualNetworkName: this.names.vnet,
        addressSpace: { addressPrefixes: [settings.vnetCidr] },
      },
      // The security group is in use until the subnets are gone.
      azureOptions({ parent: this, dependsOn: this.createdGroups.securityGroupGroup }),
    );
    return createdIn(this.azure, group, RESOURCE_TYPES.vnet, this.names.vnet, vnet);
  }

  private securityGroup(existingId: string | undefined): Located {
    if (existingId) return existingAt(this.azure, existingId);
    const group = this.group("securityGroupGroup");
    const securityGroup = new NetworkSecurityGroup(
      this.child,
      { ...placedIn(this.azure, group.name), networkSecurityGroupName: this.names.securityGroup },
      azureOptions({ parent: this, deletedWith: this.createdGroups.securityGroupGroup }),
    );
    return createdIn(
      this.azure,
      group,
      RESOURCE_TYPES.securityGroup,
      this.names.securityGroup,
      securityGroup,
    );
  }

  private subnet(
    key: string,
    vnet: Located,
    inputs: Partial<SubnetArgs> & { subnetName: string },
    deletedWith: pulumi.Resource | undefined,
  ): pulumi.Output<string> {
    const subnet = new Subnet(
      `${this.child}.${key}`,
      {
        resourceGroupName: vnet.group.name,
        virtualNetworkName: vnet.name,
        // Azure's default for this differs by API version, and egress is always explicit here.
        defaultOutboundAccess: false,
        ...inputs,
      },
      // The file CSI driver and the cloud controller write these.
      azureOptions({ parent: this, dependsOn: this.lastVnetWrite, deletedWith }, [
        "serviceEndpoints",
        "privateEndpointNetworkPolicies",
        "privateLinkServiceNetworkPolicies",
      ]),
    );
    this.lastVnetWrite = [subnet];
    return pulumi.interpolate`${vnet.id}/subnets/${after<string>(inputs.subnetName, [subnet])}`;
  }

  private peerWithHub(settings: NetworkSettings, vnet: Located): void {
    if (!isCreated(settings) || !settings.hub) return;
    const { vnetId, peerBack, useRemoteGateways } = settings.hub;
    const hub = existingAt(this.azure, vnetId);
    const peer = (key: string, from: Located, to: Located, peeringName: string, gateways: object): void => {
      const peering = new VirtualNetworkPeering(
        `${this.child}.${key}`,
        {
          resourceGroupName: from.group.name,
          virtualNetworkName: from.name,
          virtualNetworkPeeringName: peeringName,
          remoteVirtualNetwork: { id: to.id },
          allowVirtualNetworkAccess: true,
          allowForwardedTraffic: true,
          ...gateways,
        },
        azureOptions({ parent: this, dependsOn: this.lastVnetWrite }, PEERING_STATUS),
      );
      this.lastVnetWrite = [peering];
    };
    // The hub must offer its gateway before a spoke may use it.
    if (peerBack) peer("from-hub", hub, vnet, this.names.vnet, { allowGatewayTransit: useRemoteGateways });
    peer("to-hub", vnet, hub, "hub", { useRemoteGateways });
  }
}
