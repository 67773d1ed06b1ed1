import {
  NetworkSecurityGroup,
  Subnet,
  VirtualNetwork,
  VirtualNetworkPeering,
} from "@pulumi/azure-native/network";
import { PrivateZone, VirtualNetworkLink } from "@pulumi/azure-native/privatedns";
import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { type ClusterNames, clusterNames, fitName } from "../checks/names";
import { partsOf, RESOURCE_TYPES } from "../checks/resource-id";
import { settingsOf } from "../settings/parse";
import {
  type AzureArgs,
  azureContext,
  type AzureContext,
  azureId,
  existingGroup,
  type Group,
  newGroup,
  placedIn,
  type Scope,
} from "../support/azure";
import { mapValues } from "../support/merge";
import { after, type Ready } from "../support/outputs";
import { tagsFor } from "../support/tags";
import { NAME_LIMITS } from "../upstream/azure";
import type { ScopeName } from "../upstream/identities";
import { egress, type Egress } from "./egress";
import { existingVnetId, isCreated, networkProblems, subnetCidrOf } from "./rules";
import { networkSettings, type NetworkSettings } from "./settings";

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

/** A resource that was created or brought, with the group around it. */
interface Located {
  readonly id: pulumi.Output<string>;
  readonly name: pulumi.Input<string>;
  readonly group: Group;
}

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
  private readonly group: (purpose: "managedGroup" | "vnetGroup" | "securityGroupGroup") => Group;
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
    this.group = (purpose) =>
      resourceGroup === undefined
        ? newGroup(`${name}.${purpose}`, this.azure, this.names[purpose], {
            parent: this,
            protect: deletionProtection,
          })
        : existingGroup(this.azure, resourceGroup);

    const managedGroup = this.group("managedGroup");
    const vnet = this.vnet(settings);
    const securityGroup = this.securityGroup(settings.securityGroupId);
    const placement = placedIn(this.azure, managedGroup.name);
    const wayOut = egress(name, { placement, infraId, settings: settings.egress, nodes }, this);

    const subnet = (key: string, subnetName: string, cidr: string | undefined): pulumi.Output<string> =>
      this.subnet(key, subnetName, cidr, { vnet, securityGroup, wayOut });
    this.subnetId =
      settings.type === "existingSubnet"
        ? pulumi.output(settings.subnetId)
        : subnet("subnet", isCreated(settings) ? "default" : infraId, subnetCidrOf(settings));
    this.extraSubnetIds = mapValues(extraSubnets ?? {}, (cidr, key) =>
      subnet(`subnet.${key}`, fitName(`${infraId}-${key}`, NAME_LIMITS.networkResource), cidr),
    );
    this.peerWithHub(settings, vnet);
    this.privateZoneId = this.privateZone(settings, clusterDomain, managedGroup, vnet);

    this.resourceGroup = managedGroup.name;
    this.vnetId = vnet.id;
    this.securityGroupId = securityGroup.id;
    this.clusterCidr = settings.clusterCidr;
    this.serviceCidr = settings.serviceCidr;
    this.hostPrefix = settings.hostPrefix;
    this.egressAddresses = wayOut.addresses;
    this.scopes = {
      managedGroup,
      vnetGroup: vnet.group,
      securityGroupGroup: securityGroup.group,
      vnet: { key: "network/vnet", id: vnet.id },
      securityGroup: { key: "network/nsg", id: securityGroup.id },
    };
    this.registerOutputs();
  }

  private brought(id: string): Located {
    const { name, resourceGroup } = partsOf(id);
    return { id: pulumi.output(id), name, group: existingGroup(this.azure, resourceGroup) };
  }

  private created(group: Group, type: string, plainName: string, resource: pulumi.Resource): Located {
    const name = after(plainName, [resource]);
    return { id: azureId(this.azure, group.name, type, name), name, group };
  }

  // Here and below, lists of children stay unset: the provider then keeps what others added, where `[]` erases it.
  private vnet(settings: NetworkSettings): Located {
    if (!isCreated(settings)) return this.brought(existingVnetId(settings) ?? "");
    const group = this.group("vnetGroup");
    const vnet = new VirtualNetwork(
      this.child,
      {
        ...placedIn(this.azure, group.name),
        virtualNetworkName: this.names.vnet,
        addressSpace: { addressPrefixes: [settings.vnetCidr] },
      },
      { parent: this },
    );
    return this.created(group, RESOURCE_TYPES.vnet, this.names.vnet, vnet);
  }

  private securityGroup(existingId: string | undefined): Located {
    if (existingId) return this.brought(existingId);
    const group = this.group("securityGroupGroup");
    const securityGroup = new NetworkSecurityGroup(
      this.child,
      { ...placedIn(this.azure, group.name), networkSecurityGroupName: this.names.securityGroup },
      { parent: this },
    );
    return this.created(group, RESOURCE_TYPES.securityGroup, this.names.securityGroup, securityGroup);
  }

  private subnet(
    key: string,
    subnetName: string,
    addressPrefix: string | undefined,
    { vnet, securityGroup, wayOut }: { vnet: Located; securityGroup: Located; wayOut: Egress },
  ): pulumi.Output<string> {
    const subnet = new Subnet(
      `${this.child}.${key}`,
      {
        resourceGroupName: vnet.group.name,
        virtualNetworkName: vnet.name,
        subnetName,
        addressPrefix,
        networkSecurityGroup: { id: securityGroup.id },
        // Azure's default for this differs by API version, and egress is always explicit here.
        defaultOutboundAccess: false,
        ...wayOut.onSubnet,
      },
      {
        parent: this,
        dependsOn: this.lastVnetWrite,
        // The file CSI driver and the cloud controller write these.
        ignoreChanges: [
          "serviceEndpoints",
          "privateEndpointNetworkPolicies",
          "privateLinkServiceNetworkPolicies",
        ],
      },
    );
    this.lastVnetWrite = [subnet];
    return pulumi.interpolate`${vnet.id}/subnets/${after(subnetName, [subnet])}`;
  }

  private peerWithHub(settings: NetworkSettings, vnet: Located): void {
    if (!isCreated(settings) || !settings.hub) return;
    const { vnetId, peerBack, useRemoteGateways } = settings.hub;
    const hub = this.brought(vnetId);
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
        { parent: this, dependsOn: this.lastVnetWrite },
      );
      this.lastVnetWrite = [peering];
    };
    // The hub must offer its gateway before a spoke may use it.
    if (peerBack) peer("from-hub", hub, vnet, this.names.vnet, { allowGatewayTransit: useRemoteGateways });
    peer("to-hub", vnet, hub, "hub", { useRemoteGateways });
  }

  private privateZone(
    settings: NetworkSettings,
    domain: string,
    group: Group,
    vnet: Located,
  ): pulumi.Output<string> {
    if (settings.privateZoneId && !isCreated(settings)) return pulumi.output(settings.privateZoneId);
    const global = { location: "global", tags: tagsFor("dnsZone", this.azure.tags) };
    const zone = settings.privateZoneId
      ? this.brought(settings.privateZoneId)
      : this.created(
          group,
          RESOURCE_TYPES.privateZone,
          domain,
          new PrivateZone(
            this.child,
            { ...global, resourceGroupName: group.name, privateZoneName: domain },
            { parent: this },
          ),
        );
    new VirtualNetworkLink(
      this.child,
      {
        ...global,
        resourceGroupName: zone.group.name,
        privateZoneName: zone.name,
        virtualNetworkLinkName: this.names.vnet,
        virtualNetwork: { id: vnet.id },
        registrationEnabled: false,
      },
      { parent: this },
    );
    return zone.id;
  }
}
