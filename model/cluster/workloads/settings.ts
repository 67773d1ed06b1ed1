import { z } from "zod";
import {
  anyText,
  checkedText,
  dnsLabel,
  flag,
  guid,
  lenient,
  mapOf,
  matching,
  resourceId,
  setOf,
} from "../../schema/fields";
import { SCOPE_NAMES, TOKEN_AUDIENCE } from "../../upstream/identities";
import { MAX_NODE_IDENTITY_ID } from "../../upstream/workloads";
import { anyScope, customRoleScope, role } from "./access";

export const MAX_REQUESTS = 100;
const SCOPE_FORMS = `Azure ID, or one of ${SCOPE_NAMES.map((name) => `\`${name}\``).join(", ")}`;

export const objectName = matching(
  /^(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/,
  "a valid name; use at most 253 lower-case letters, digits and inner hyphens or dots",
);

const scopes = setOf(customRoleScope, 20).optional();
const audience = matching(/^[^\s*]{1,600}$/, "an audience; use at most 600 characters, with no space or *");

const requestSettings = z.strictObject({
  scopes: scopes.describe("In place of the entry's."),
  audience: audience.optional().describe("In place of the entry's."),
  serviceAccounts: setOf(objectName, 1000)
    .optional()
    .describe("In place of the request's `serviceAccountNames`."),
  skip: flag.default(false).describe("Leaves the request unanswered."),
});

const sourceFields = z.strictObject({
  path: checkedText((text) => (text ? undefined : "is not a path; name a file or a folder")).describe(
    "A file, or a folder of `.yaml`, `.yml` and `.json` files, from the project's folder.",
  ),
  scopes: scopes.describe(
    `Where the requests get their rights: each an ${SCOPE_FORMS}. As ccoctl has them when omitted: \`managedGroup\`, for most.`,
  ),
  audience: audience
    .default(TOKEN_AUDIENCE)
    .describe("That of the tokens which the operators' pods project."),
  featureSet: z
    .enum(["Default", "TechPreviewNoUpgrade", "DevPreviewNoUpgrade", "CustomNoUpgrade"])
    .default("Default")
    .describe("The cluster's. Requests that are only for other feature sets are skipped."),
  roleIds: mapOf(anyText, guid, 100)
    .default({})
    .describe("By name, the GUID of each role in `roleBindings` that is not known here."),
  requests: mapOf(objectName, requestSettings.prefault({}), MAX_REQUESTS)
    .default({})
    .describe("Settings of single requests, by their `metadata.name`."),
});
export type SourceSettings = z.output<typeof sourceFields>;

const source = lenient(
  (value) => (typeof value === "string" ? { path: value } : value),
  sourceFields,
) as z.ZodType<SourceSettings, z.input<typeof sourceFields> | string>;
export const sourcesSetting = z.array(source).max(MAX_REQUESTS);

export const applicationSettings = z.strictObject({
  namespace: dnsLabel().describe("Created if it is missing, and never deleted."),
  serviceAccount: objectName
    .refine((name) => name !== "default", {
      message: '"default" is the account of every pod that names none; give the application its own',
    })
    .describe("Annotated with the identity. Created if it is missing, and never deleted."),
  roles: z
    .array(
      z.strictObject({
        role: role.describe("Its GUID, or the name of a common built-in role."),
        scope: anyScope.describe(`An ${SCOPE_FORMS}.`),
      }),
    )
    .max(100)
    .default([])
    .describe("What the application may do, and where."),
});
export type ApplicationSettings = z.output<typeof applicationSettings>;

const pulling = {
  registries: setOf(resourceId("registry"), 50)
    .default([])
    .describe("The IDs of the container registries that nodes may pull from."),
  machineConfig: flag
    .optional()
    .describe(
      "Tells the kubelet to use the identity, which HyperShift does not. Unproven on Azure. Off, with a warning, when omitted.",
    ),
};

export const attachedIdentitySettings = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("created").optional().describe("A new identity, with no rights but to pull."),
    ...pulling,
  }),
  z.strictObject({
    type: z.literal("existing").describe("Your own identity, anywhere in the tenant."),
    id: resourceId("identity", MAX_NODE_IDENTITY_ID).describe("Its resource ID."),
    principalId: guid
      .optional()
      .describe("Looked up when omitted, which works only in the stack's subscription."),
    ...pulling,
  }),
]);

const nodeIdentitySettings = z.discriminatedUnion("type", [
  ...attachedIdentitySettings.options,
  z.strictObject({ type: z.literal("none").describe("Nodes have no identity.") }),
]);
export type NodeIdentitySettings = z.output<typeof nodeIdentitySettings>;

/** A cluster's settings for what runs in it. */
export const workloadSettings = z.strictObject({
  credentialsRequests: sourcesSetting
    .default([])
    .describe("Operators' CredentialsRequests to answer: paths, or maps with a `path` and more."),
  applications: mapOf(dnsLabel(), applicationSettings, 200)
    .default({})
    .describe("Service accounts that get an Azure identity, by a name of your choice."),
  guestObjects: z
    .enum(["apply", "handOver", "output"])
    .optional()
    .describe(
      "Whether their Secrets and ServiceAccounts are written to the cluster, or only output for GitOps. `output` for a `Private` cluster when omitted, else `apply`. `handOver` is the step between: it writes them, but never deletes them.",
    ),
  nodeIdentity: nodeIdentitySettings
    .default({ type: "none" })
    .describe("For pulls from Azure Container Registry. A change replaces every node."),
});
export type WorkloadSettings = z.output<typeof workloadSettings>;
