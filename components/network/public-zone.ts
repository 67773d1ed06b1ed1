import { getZone, RecordSet, Zone } from "@pulumi/azure-native/dns";
import * as pulumi from "@pulumi/pulumi";
import { partsOf, RESOURCE_TYPES } from "../../model/azure/resource-id";
import {
  type AzureArgs,
  azureContext,
  azureId,
  azureOptions,
  existingGroup,
  type Group,
  newGroup,
  type Scope,
} from "../azure/context";
import { after, keptInPreview, type Ready } from "../pulumi/outputs";
import { tagsFor } from "../azure/tags";

export interface PublicZoneRef extends Ready {
  readonly domain: string;
  readonly zone: Scope;
  readonly group: Scope;
}

export type PublicZoneArgs = { readonly azure: AzureArgs; readonly domain: string } & (
  | { readonly existingIn: string }
  | {
      /** The resource group to create, with the zone alone in it. */
      readonly createIn: string;
      /** Gets the NS records. It must be in the same subscription. */
      readonly parentZoneId?: pulumi.Input<string>;
      readonly deletionProtection?: boolean;
    }
);

/** A public DNS zone: yours, or a new one with its delegation. */
export class PublicZone extends pulumi.ComponentResource implements PublicZoneRef {
  readonly domain: string;
  readonly zone: Scope;
  readonly group: Group;
  /** Of a created zone. Without a parent zone, these go to your registrar. */
  readonly nameServers?: pulumi.Output<string[]>;
  readonly ready: readonly pulumi.Resource[] = [this];

  constructor(name: string, args: PublicZoneArgs, opts?: pulumi.ComponentResourceOptions) {
    super("hypershift-azure:index:PublicZone", name, {}, opts);
    const azure = azureContext(args.azure, this);
    const zoneName = (this.domain = args.domain);
    const made: pulumi.Resource[] = [];

    if ("existingIn" in args) {
      this.group = existingGroup(azure, args.existingIn);
    } else {
      const protectedChild = { parent: this, protect: args.deletionProtection };
      this.group = newGroup(name, azure, args.createIn, protectedChild);
      const zone = new Zone(
        name,
        {
          resourceGroupName: this.group.name,
          zoneName,
          location: "global",
          tags: tagsFor("dnsZone", azure.tags),
        },
        azureOptions(protectedChild),
      );
      made.push(zone);
      this.nameServers = keptInPreview(zone, zone.nameServers, async () => {
        return (await getZone({ resourceGroupName: args.createIn, zoneName }, { parent: this })).nameServers;
      });
      if (args.parentZoneId) this.delegate(name, args.parentZoneId, this.nameServers);
    }

    const id = azureId(azure, this.group.name, RESOURCE_TYPES.publicZone, after(zoneName, made));
    this.zone = { key: zoneName, id };
    this.registerOutputs();
  }

  private delegate(
    name: string,
    parentZoneId: pulumi.Input<string>,
    nameServers: pulumi.Output<string[]>,
  ): void {
    const parentZone = pulumi.output(parentZoneId).apply(partsOf);
    new RecordSet(
      `${name}.delegation`,
      {
        resourceGroupName: parentZone.resourceGroup,
        zoneName: parentZone.name,
        relativeRecordSetName: parentZone.name.apply((suffix) => this.domain.slice(0, -suffix.length - 1)),
        recordType: "NS",
        ttl: 3600,
        nsRecords: nameServers.apply((servers) => servers.map((nsdname) => ({ nsdname }))),
      },
      azureOptions({ parent: this }),
    );
  }
}
