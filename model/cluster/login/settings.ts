import { z } from "zod";
import { guid } from "../../azure/fields";
import { dnsLabel } from "../../openshift/fields";
import { clientSecretSettings } from "../../platform/settings";
import { anyText, flag, httpsUrl, mapOf, matching, setOf } from "../../schema/fields";
import { exclusive, input, plain } from "../../schema/setting";
import { certificates } from "../control-plane/fields";

const MAX_GROUPS = 100;
const word = matching(/^[!-~]{1,256}$/, "a single word of at most 256 characters");
const claim = (standard: string, meaning: string): z.ZodDefault<typeof word> =>
  plain(word.default(standard), `The claim with ${meaning}.`);
const secret = plain(anyText, "The name of the secret that holds the client secret.");
// Kubernetes gives such groups to every user or every service account.
const groupName = matching(
  /^(?!system:)[^\n/%]{1,256}$/,
  "a group's name; leave out / and %, and the prefix system:",
);

const entra = exclusive(
  z.strictObject({
    adminGroups: input(
      setOf(guid, MAX_GROUPS).default([]),
      "The object IDs of the Entra groups whose members are cluster administrators.",
    ),
    assignedOnly: plain(
      flag.optional(),
      "Whether only those who are assigned to the created application may log in. When omitted, everyone in the tenant may.",
    ),
    secret: plain(clientSecretSettings.optional(), "The created application's client secret."),
    application: plain(
      z.strictObject({ clientId: input(guid, "The application's client ID."), secret }).optional(),
      "An existing application, which the stack never changes. When omitted, one is created.",
    ),
  }),
  ["application", "secret"],
  ["application", "assignedOnly"],
);

const openId = z.strictObject({
  issuer: input(httpsUrl, "The provider's issuer URL."),
  clientId: input(word, "The client ID."),
  secret,
  adminGroups: input(
    setOf(groupName, MAX_GROUPS).default([]),
    "The groups, as the provider names them, whose members are cluster administrators.",
  ),
  scopes: input(
    setOf(word, 20).optional(),
    "The scopes to request besides `openid`. When omitted, they are `email` and `profile`.",
  ),
  usernameClaim: claim("preferred_username", "the user's name in the cluster"),
  groupsClaim: claim("groups", "the user's groups"),
  ca: input(
    certificates.optional(),
    "The provider's certificate authorities in PEM, if they are not public.",
    {
      acceptsFile: true,
    },
  ),
});

export const loginSettings = z.strictObject({
  entra: plain(entra.optional(), "Login with Entra ID, in the stack's tenant."),
  openId: plain(
    mapOf(dnsLabel(40), openId, 10).default({}),
    "Other OpenID Connect providers, by the name that the login page and the redirect URI show.",
  ),
});
export type LoginSettings = z.output<typeof loginSettings>;
