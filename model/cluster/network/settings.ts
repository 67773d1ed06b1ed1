import { z } from "zod";
import { cidr, domain, flag, groupName, integer, resourceId } from "../../schema/fields";
import { NAT_GATEWAY_ADDRESSES, SNAT_PORTS_PER_ADDRESS } from "../../upstream/azure";
import { DEFAULT_HOST_PREFIX, DEFAULT_PORTS_PER_NODE, DEFAULT_RANGES } from "../../upstream/hypershift";

export const zoneFields = {
  resourceGroup: groupName.optional().describe("Where the zone is. Without it the stack creates the zone."),
  parentZoneId: resourceId("publicZone")
    .optional()
    .describe(
      "The zone that delegates to a created one. Without it, delegate to the name servers in the outputs.",
    ),
};

export const dnsSettings = z.strictObject({
  baseDomain: domain.describe("The public zone. A cluster's applications are under `apps.NAME.baseDomain`."),
  ...zoneFields,
});
export type DnsSettings = z.output<typeof dnsSettings>;

const loadBalancerEgress = z.strictObject({
  type: z.literal("loadBalancer").optional().describe("An outbound rule on the cluster's load balancer."),
  addresses: integer(1, 100)
    .optional()
    .describe(
      "Fixed at creation, so leave room to grow. By default, enough for the pools' maximum plus surge.",
    ),
  portsPerNode: integer(8, SNAT_PORTS_PER_ADDRESS)
    .refine((ports) => ports % 8 === 0, "is not a multiple of 8, which Azure requires; round it")
    .default(DEFAULT_PORTS_PER_NODE)
    .describe("Outbound ports for each node."),
});

const egress = z
  .discriminatedUnion("type", [
    loadBalancerEgress,
    z.strictObject({
      type: z.literal("natGateway").describe("A NAT gateway on the subnets."),
      addresses: integer(1, NAT_GATEWAY_ADDRESSES).default(1).describe("Can change later."),
    }),
    z.strictObject({
      type: z.literal("routeTable").describe("Your route table, such as one that leads to a firewall."),
      routeTableId: resourceId("routeTable").describe("Attached to the subnets."),
    }),
  ])
  .prefault({})
  .describe("How the nodes reach the internet.");

const securityGroupId = resourceId("securityGroup");
const subnetCidr = cidr.describe("The nodes' subnet.");
const ownSubnet = {
  securityGroupId: securityGroupId.optional().describe("Your network security group. Created when omitted."),
  egress,
};
const everyNetwork = {
  clusterCidr: cidr.default(DEFAULT_RANGES.clusterCidr).describe("The pods' range."),
  hostPrefix: integer(16, 28).default(DEFAULT_HOST_PREFIX).describe("The size of each node's share of it."),
  serviceCidr: cidr.default(DEFAULT_RANGES.serviceCidr).describe("The services' range."),
  privateZoneId: resourceId("privateZone")
    .optional()
    .describe("Your private zone for the cluster's domain. If the VNet is yours too, link the two yourself."),
};
const knownVnetCidr = cidr.optional().describe("The VNet's range, so that it can be checked for overlaps.");

export const networkSettings = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("created").optional().describe("A new VNet."),
    vnetCidr: cidr.default(DEFAULT_RANGES.vnetCidr).describe("The VNet's range."),
    subnetCidr: cidr.optional().describe("The nodes' subnet. The VNet's first /24 when omitted."),
    hub: z
      .strictObject({
        vnetId: resourceId("vnet").describe("The hub to peer with."),
        cidr: knownVnetCidr,
        useRemoteGateways: flag.default(false).describe("Reach other networks through the hub's gateway."),
        peerBack: flag
          .default(true)
          .describe("Also create the hub's side, which must be in this subscription."),
      })
      .optional()
      .describe("Peers the VNet with a hub."),
    ...ownSubnet,
    ...everyNetwork,
  }),
  z.strictObject({
    type: z.literal("existingVnet").describe("A new subnet in your VNet."),
    vnetId: resourceId("vnet").describe("Your VNet."),
    vnetCidr: knownVnetCidr,
    subnetCidr,
    ...ownSubnet,
    ...everyNetwork,
  }),
  z.strictObject({
    type: z.literal("existingSubnet").describe("Your subnet, as it is."),
    subnetId: resourceId("subnet").describe("Your subnet, for the nodes."),
    securityGroupId: securityGroupId.describe("The network security group that is on that subnet."),
    vnetCidr: knownVnetCidr,
    subnetCidr: cidr.optional().describe("The subnet's range, so that its size can be checked."),
    egress: z
      .discriminatedUnion("type", [
        loadBalancerEgress,
        z.strictObject({ type: z.literal("existing").describe("The subnet has its own way out.") }),
      ])
      .prefault({})
      .describe("How the nodes reach the internet."),
    ...everyNetwork,
  }),
]);
export type NetworkSettings = z.output<typeof networkSettings>;
export type EgressSettings = NetworkSettings["egress"];
