import { z } from "zod";
import { ROTATION_STAGES } from "../../oidc/rotation";
import { cleanText } from "../../schema/text";
import { anyText, flag, guid, httpsUrl, integer, lenient, matching } from "../../schema/fields";
import { COMPONENTS } from "../../upstream/identities";

const signingKey = z
  .strictObject({
    generation: integer(1, 1000).default(1).describe("The newest key. Raise it by one to start a rotation."),
    stage: z
      .enum(ROTATION_STAGES)
      .default("retire")
      .describe("`publish` the new key, then `sign` with it, then `retire` the old one: one `up` each."),
    secrets: z
      .record(matching(/^[1-9]\d*$/, "a generation; use 1, 2 and so on"), anyText)
      .default({})
      .describe("By generation, the name of the secret that holds your own RSA key. Others are generated."),
  })
  .prefault({})
  .describe("Signs the cluster's service account tokens.");

export const storageAccountSetting = matching(
  /^[a-z0-9]{3,24}$/,
  "a storage account's name; use 3 to 24 lower-case letters and digits",
)
  .optional()
  .describe("The storage account's name, unique in all of Azure. Derived when omitted.");

const hosting = {
  signingKey,
  storageAccount: storageAccountSetting,
  publishing: z
    .enum(["replace", "inPlace"])
    .default("replace")
    .describe("`inPlace` overwrites the documents with an Entra token, and turns shared keys off."),
  grantDeployer: flag
    .default(true)
    .describe(
      "With `inPlace`: whoever runs the first `up` gets a blob data role on the documents' container.",
    ),
  publishers: z
    .array(
      z.strictObject({ principalId: guid, principalType: z.enum(["User", "Group", "ServicePrincipal"]) }),
    )
    .max(20)
    .default([])
    .describe("With `inPlace`: others who run `up` and hold no blob data role. They get one on the account."),
};

export const issuerSettings = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("container").optional().describe("A blob container that anyone can read but not list."),
    ...hosting,
  }),
  z.strictObject({
    type: z.literal("website").describe("A static website, for where public containers are forbidden."),
    ...hosting,
  }),
  z.strictObject({
    type: z
      .literal("existing")
      .describe("You host the documents, which the stack outputs, and bring the key."),
    url: httpsUrl.describe("The issuer URL, with no final slash."),
    signingKey,
  }),
]);
export type IssuerSettings = z.output<typeof issuerSettings>;

const clientId = z.object({ clientID: guid });
/** Upstream's CLI writes an empty client ID for an identity that it did not make. */
const emptyAsAbsent = (value: unknown): unknown =>
  value === "" || (value as { clientID?: unknown } | undefined)?.clientID === "" ? undefined : value;

/** Text that does not parse stays text, which the schema then reports. */
function fromJson(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(cleanText(value)) : value;
  } catch {
    return value;
  }
}

const notJson = ({ input }: { input?: unknown }): string | undefined =>
  typeof input === "string"
    ? "is not valid JSON, which has no comments and no final commas; give the file that `hypershift create iam azure` wrote, as {file: PATH}"
    : undefined;

const workloadIdentitiesFile = z.strictObject(
  {
    cloudProvider: clientId,
    nodePoolManagement: clientId,
    ingress: clientId,
    imageRegistry: clientId,
    disk: clientId,
    file: clientId,
    network: clientId,
    controlPlaneOperator: lenient(emptyAsAbsent, clientId.optional()).optional(),
    kmsClientID: lenient(emptyAsAbsent, guid.optional()).optional(),
  },
  { error: notJson },
);
export type WorkloadIdentitiesFile = z.output<typeof workloadIdentitiesFile>;

export const existingIdentitiesSettings = z.strictObject({
  workloadIdentities: (
    lenient(fromJson, workloadIdentitiesFile) as z.ZodType<
      WorkloadIdentitiesFile,
      WorkloadIdentitiesFile | string
    >
  )
    .meta({ acceptsFile: true, opaque: true })
    .describe(
      "Upstream's `workload-identities.json`, as it is. Their credentials must trust the issuer already.",
    ),
  assignRoles: flag.default(true).describe("Whether the stack grants them their roles, until teardown."),
  principalIds: z
    .partialRecord(z.enum(COMPONENTS), guid)
    .default({})
    .describe("By component. Those omitted are looked up in Microsoft Graph, which takes a permission."),
});

export const rolesSetting = z
  .enum(["upstream", "narrow"])
  .default("upstream")
  .describe("`narrow` has no Contributor, and network rights on the resources alone. Unproven on Azure.");
