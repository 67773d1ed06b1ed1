import { RESOURCE_TYPES } from "../../model/azure/resource-id";
import { type Azure, TYPES } from "../../sandbox/azure";

/** What a private cluster leaves in its managed resource group when its clean-up is off, or gives up. */
export function leaveClusterResources(azure: Azure, managedGroupId: string, subnetIds: readonly string[]) {
  const network = `${managedGroupId}/providers/Microsoft.Network`;
  const [{ id: pool }] = azure
    .list(`${TYPES.loadBalancer}/backendAddressPools`)
    .filter(({ id }) => id.startsWith(network)) as any;
  for (const [index, id] of subnetIds.entries()) {
    const subnet = { id };
    azure.seed(`${network}/loadBalancers/internal-${index}`, {
      properties: { frontendIPConfigurations: [{ name: "router", properties: { subnet } }] },
    });
    azure.seed(`${network}/privateEndpoints/api-${index}`, { properties: { subnet } });
    const properties = { subnet, loadBalancerBackendAddressPools: [{ id: pool }] };
    azure.seed(`${network}/networkInterfaces/node-${index}`, {
      properties: { ipConfigurations: [{ name: "primary", properties }] },
    });
  }
}

/** The private zones go on counting their links once those are deleted. */
export function keepCountingLinks(azure: Azure) {
  for (const { id, ...body } of azure.list(RESOURCE_TYPES.privateZone)) {
    azure.seed(id, { ...body, properties: { numberOfVirtualNetworkLinks: 1 } });
  }
}
