import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { when } from "../../model/schema/problem";
import { platformFacts } from "../../model/platform/facts";
import { zoneProblems } from "../../model/cluster/network/rules";
import { dnsSettings } from "../../model/cluster/network/settings";
import { baseZone, type PlatformRef } from "./platform";
import { refuse, SettingsError } from "../pulumi/errors";
import { guid } from "../../model/schema/fields";
import { settingsOf } from "../../model/schema/parse";
import { type AzureArgs, azureContext } from "../azure/context";
import { type ClusterAccess, kubernetesProvider } from "../kubernetes/objects";
import { peek } from "../pulumi/outputs";

/** Location and cloud default to the platform's. */
export interface PlatformStackArgs extends ClusterAccess, Partial<AzureArgs> {
  /** The stack that exports a `Platform`'s `outputs` as `platform`, as `ORGANIZATION/PROJECT/STACK`. */
  readonly stack: string;
  /** A zone in place of the platform's. Clusters in another subscription need one there. */
  readonly dns?: z.input<typeof dnsSettings> & { readonly resourceGroup: string };
}

/** The platform of another stack, so that each cluster can have a state of its own. */
export async function platformFromStack(name: string, args: PlatformStackArgs): Promise<PlatformRef> {
  const { stack, kubeconfig, context, dns: ownDns, ...place } = args;
  const path = `Stack(${stack}).platform`;
  const { value, secretValue } = await new pulumi.StackReference(name, { name: stack }).getOutputDetails(
    "platform",
  );
  if ((value ?? secretValue) === undefined) {
    throw new SettingsError([
      { path, message: "is not among that stack's outputs; run `pulumi up` there first" },
    ]);
  }
  const exported = platformFacts.extend({ subscriptionId: guid });
  const { subscriptionId: theirSubscription, ...theirs } = settingsOf(path, exported, value ?? secretValue);
  const dns = settingsOf(
    "dns",
    dnsSettings.required({ resourceGroup: true }),
    ownDns ?? { baseDomain: theirs.baseDomain, resourceGroup: theirs.zoneResourceGroup },
    (zone) => zoneProblems(zone.baseDomain, zone),
  );
  const azure = azureContext({
    ...place,
    location: place.location ?? theirs.location,
    cloud: place.cloud ?? theirs.cloud,
  });
  const ours = (await peek(azure.subscriptionId))?.toLowerCase();
  refuse(
    when(
      !ownDns && ours && ours !== theirSubscription,
      "dns",
      `is missing, and the platform's zone is in subscription ${theirSubscription}, out of reach of a cluster in ${ours}; name a zone in this one`,
    ),
  );
  return {
    facts: { ...theirs, baseDomain: dns.baseDomain, zoneResourceGroup: dns.resourceGroup },
    azure,
    provider: kubernetesProvider(name, theirs.name, { kubeconfig, context }),
    publicZone: baseZone(name, { azure, dns, createIn: dns.resourceGroup, deletionProtection: true }),
  };
}
