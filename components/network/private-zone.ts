import { PrivateZone, VirtualNetworkLink } from "@pulumi/azure-native/privatedns";
import * as pulumi from "@pulumi/pulumi";
import { RESOURCE_TYPES } from "../../model/azure/resource-id";
import { isCreated } from "../../model/cluster/network/rules";
import type { NetworkSettings } from "../../model/cluster/network/settings";
import { type AzureContext, azureOptions } from "../azure/context";
import type { Group } from "../azure/scopes";
import { tagsFor } from "../azure/tags";
import { createdIn, existingAt, type Located } from "./located";

export interface PrivateZoneArgs {
  readonly azure: AzureContext;
  readonly settings: NetworkSettings;
  readonly domain: string;
  readonly group: Group;
  readonly vnet: Located;
  readonly linkName: string;
  /** The resource group, if it is ours. Azure can refuse to delete a zone on its own just after its link. */
  readonly deletedWith?: pulumi.Resource;
}

/** The ID of the cluster's private zone, which is linked to the VNet unless both exist already. */
export function privateZone(
  name: string,
  args: PrivateZoneArgs,
  parent: pulumi.Resource,
): pulumi.Output<string> {
  const { azure, settings, domain, group, deletedWith } = args;
  if (settings.privateZoneId && !isCreated(settings)) return pulumi.output(settings.privateZoneId);
  const global = { location: "global", tags: tagsFor("dnsZone", azure.tags) };
  const zone = settings.privateZoneId
    ? existingAt(azure, settings.privateZoneId, "privateZoneId")
    : createdIn(
        azure,
        group,
        RESOURCE_TYPES.privateZone,
        domain,
        new PrivateZone(
          name,
          { ...global, resourceGroupName: group.name, privateZoneName: domain },
          azureOptions({ parent, deletedWith }),
        ),
      );
  new VirtualNetworkLink(
    name,
    {
      ...global,
      resourceGroupName: zone.group.name,
      privateZoneName: zone.name,
      virtualNetworkLinkName: args.linkName,
      virtualNetwork: { id: args.vnet.id },
      registrationEnabled: false,
    },
    azureOptions({ parent }),
  );
  return zone.id;
}
