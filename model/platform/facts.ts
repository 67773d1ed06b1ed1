import { z } from "zod";
import { domain, flag, groupName, location, resourceId } from "../schema/fields";
import { CLOUD_NAMES } from "../upstream/clouds";
import { MAX_ID_LENGTHS } from "../upstream/hypershift";
import {
  managementName,
  type ManagementSettings,
  operatorVersion,
  type PlatformSettings,
  runsOn,
} from "./settings";

/** What a cluster must know of its platform. It is also a stack output, so keys may only be added. */
export const platformFacts = z.object({
  name: managementName,
  runsOn,
  location,
  cloud: z.enum(CLOUD_NAMES),
  operatorVersion: operatorVersion.optional(),
  baseDomain: domain,
  zoneResourceGroup: groupName,
  externalDnsDomain: domain.optional(),
  privateLink: flag.default(false),
  natSubnetId: resourceId("subnet", MAX_ID_LENGTHS.subnet).optional(),
  scaleFromZero: flag.default(false),
});
export type PlatformFacts = z.output<typeof platformFacts>;

/** The platform's derived Azure names, which are a stored format. */
export function platformNames(
  name: string,
): Record<"zoneGroup" | "externalZoneGroup" | "group" | "natSubnet", string> {
  return {
    zoneGroup: `${name}-dns`,
    externalZoneGroup: `${name}-external-dns`,
    group: `${name}-platform`,
    natSubnet: `${name}-pls-nat`,
  };
}

export function factsOf({ location, cloud, dns, management }: PlatformSettings): PlatformFacts {
  return {
    name: management.name,
    runsOn: management.runsOn,
    location,
    cloud,
    operatorVersion: management.operator.version,
    baseDomain: dns.baseDomain,
    zoneResourceGroup: dns.resourceGroup ?? platformNames(management.name).zoneGroup,
    externalDnsDomain: management.externalDns?.domain,
    privateLink: management.privateLink !== undefined,
    natSubnetId: natSubnetIdOf(management),
    scaleFromZero: management.scaleFromZero,
  };
}

export function natSubnetIdOf({ name, privateLink }: ManagementSettings): string | undefined {
  const subnet = privateLink?.natSubnet;
  if (subnet?.type === "existing") return subnet.id;
  return subnet && `${subnet.vnetId}/subnets/${platformNames(name).natSubnet}`;
}
