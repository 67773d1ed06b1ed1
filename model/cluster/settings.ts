import { z } from "zod";
import { poolSettings } from "./pools/settings";
import { encryptionSettings, hostedClusterSettings } from "./control-plane/settings";
import { existingIdentitiesSettings, issuerSettings, rolesSetting } from "./identity/settings";
import { networkSettings } from "./network/settings";
import { dnsLabel, flag, groupName, location, mapOf, rebaseline, tags } from "../schema/fields";
import { MAX_CLUSTER_NAME, MAX_INFRA_ID } from "../upstream/hypershift";
import { workloadSettings } from "./workloads/settings";

export const clusterName = dnsLabel(MAX_CLUSTER_NAME);

export const clusterSettings = z.strictObject({
  ...hostedClusterSettings.shape,
  nodePools: mapOf(dnsLabel(40), poolSettings.prefault({}), 100)
    .default({})
    .describe("Worker nodes, by the pool's name."),
  location: location.optional().describe("The stack's when omitted."),
  identityLocation: location
    .optional()
    .describe("For the identities, where the cluster's region refuses federated credentials."),
  infraId: dnsLabel(MAX_INFRA_ID).optional().describe("Part of most Azure names. Derived when omitted."),
  tags: tags.optional().describe("Added to the stack's."),
  resourceGroup: groupName
    .optional()
    .describe("Your group, for the machines and the network. Upstream's three when omitted."),
  identityResourceGroup: groupName
    .optional()
    .describe("Your group, for the issuer, identities and vault. Created when omitted."),
  externalDns: flag
    .default(true)
    .describe("Whether the cluster uses the platform's external DNS, if that has any."),
  network: networkSettings
    .prefault({})
    .describe("The nodes' network, its way out, and the cluster's own ranges."),
  issuer: issuerSettings.prefault({}).describe("The service account issuer that Entra trusts, and its key."),
  identities: existingIdentitiesSettings.optional().describe("Your own identities. Created when omitted."),
  roles: rolesSetting,
  encryption: encryptionSettings.prefault({}).describe("Of the secrets in etcd."),
  ...workloadSettings.shape,
  deletionProtection: flag
    .default(true)
    .describe("Refuses to remove, rename or destroy the cluster. Turn it off in an `up` of its own."),
  rebaseline,
});
export type ClusterSettings = z.output<typeof clusterSettings>;
