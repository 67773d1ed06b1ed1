/** The cluster defaults that `Platform` and `platformFromStack` share. */
import type * as pulumi from "@pulumi/pulumi";
import type { DnsSettings } from "../../model/platform/dns";
import { isPending, known } from "../../model/schema/pending";
import type { AzureArgs, AzureContext, AzureInputs } from "../azure/context";
import { PublicZone } from "../network/public-zone";

export function baseZone(
  name: string,
  args: { azure: AzureInputs; dns: DnsSettings; createIn: string; deletionProtection: boolean },
  opts?: pulumi.ComponentResourceOptions,
): PublicZone {
  const { azure, dns, ...created } = args;
  const where = dns.resourceGroup
    ? { existingIn: dns.resourceGroup }
    : { ...created, parentZoneId: dns.parentZoneId };
  const place = { ...azure, subscriptionId: dns.subscriptionId ?? azure.subscriptionId };
  return new PublicZone(name, { azure: place, domain: dns.baseDomain, ...where }, opts);
}

/** Programs read a platform's `tags` as plain values, so tags that hold an Output are kept apart. */
export function withPlainTags(azure: AzureContext, location: string): AzureArgs & AzureContext {
  return {
    ...azure,
    location,
    tags: known(azure.tags),
    ...(isPending(azure.tags) && { defaultTags: azure.tags }),
  };
}
