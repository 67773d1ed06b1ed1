/** The stack's config: the components' settings, each under its key. */
import { z } from "zod";
import { clusterName, clusterSettings } from "../model/cluster/settings";
import { managementSettings, platformSettings } from "../model/platform/settings";
import { dnsSettings } from "../model/cluster/network/settings";
import { anyText, guid, location, matching } from "../model/schema/fields";

export const NAMESPACE = "hypershift-azure";
export const MAX_CLUSTERS = 250;

/** Ours that are read from the provider's namespace, and what it calls them. */
export const PROVIDER_KEYS = {
  location: "azure-native:location",
  subscriptionId: "azure-native:subscriptionId",
  tenantId: "azure-native:tenantId",
  cloud: "azure-native:environment",
} as const;

const everyStack = {
  subscriptionId: guid.optional().describe("The login's when omitted."),
  tenantId: guid.optional().describe("The login's when omitted."),
  tags: platformSettings.shape.tags,
  clusters: z.record(clusterName, clusterSettings).default({}).describe("Hosted clusters, by name."),
};

export const wholeStack = z.strictObject({ ...platformSettings.shape, ...everyStack });

export const clusterOnlyStack = z.strictObject({
  platform: z
    .strictObject({
      stack: matching(
        /^[\w.-]+(\/[\w.-]+){0,2}$/,
        "a stack's name; write it as ORGANIZATION/PROJECT/STACK",
      ).describe("The stack that has `management`."),
      context: managementSettings.shape.context,
    })
    .describe("In place of `management`: use another stack's operator, zone and namespaces."),
  location: location.optional(),
  cloud: platformSettings.shape.cloud.unwrap().optional(),
  dns: dnsSettings.required({ resourceGroup: true }).optional(),
  ...everyStack,
});

/** Top-level secrets with a fixed name. Signing keys have names of the user's choice. */
export const secretSettings = z.object({
  pullSecret: anyText.describe("Secret. Red Hat's pull secret, as JSON."),
  kubeconfig: anyText
    .optional()
    .describe("Secret. The management cluster's kubeconfig. The ambient one when omitted."),
});

export type WholeStack = z.output<typeof wholeStack>;
export type ClusterOnlyStack = z.output<typeof clusterOnlyStack>;
