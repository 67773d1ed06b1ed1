/** Errors that people meet, and the link that each points to. */
import { stripVTControlCharacters } from "node:util";
import { EXCHANGE_ERRORS as CODES } from "../../model/upstream/entra";
import { TOKEN_PATH } from "../../model/upstream/identities";

export interface Symptom {
  /** As the manual lists it. */
  readonly name: string;
  readonly pattern: RegExp;
  readonly cause: string;
  /** The checks that confirm it. */
  readonly checks: readonly string[];
}

function word(name: string, cause: string, ...checks: string[]): Symptom {
  return { name, pattern: new RegExp(`${name}(?![a-z\\d])`, "i"), cause, checks };
}

function phrase(name: string, pattern: RegExp, cause: string, ...checks: string[]): Symptom {
  return { name, pattern, cause, checks };
}

const UNREADABLE = "Entra cannot read the issuer's documents.";
const NO_MINTER = "The pod has no token, because it has no token minter or the minter does not run.";

export const SYMPTOMS: readonly Symptom[] = [
  word(
    CODES.noMatch,
    "No federated credential matches the token, or a new one has not propagated yet, which takes a few minutes.",
    "federation",
    "issuer",
  ),
  word(
    CODES.issuer,
    "No federated credential has the token's issuer; even a trailing slash is a mismatch.",
    "issuer",
  ),
  word(
    CODES.audience,
    "The federated credential has a different audience from the token.",
    "federation",
    "workload-federation",
  ),
  word(
    CODES.subject,
    "The identity does not trust this service account, or the client ID is another identity's.",
    "federation",
    "client-id",
  ),
  word(CODES.noCredentials, "The identity has no federated credential at all.", "federation"),
  word(
    CODES.unknownClient,
    "The tenant has no identity with this client ID; a recreated identity gets a new ID.",
    "client-id",
  ),
  word(CODES.documents, UNREADABLE, "documents"),
  word(CODES.documentsFetch, UNREADABLE, "documents"),
  word(CODES.key, "The key that signed the token is not in the published key set.", "signing-key"),
  word(
    CODES.entraAsIssuer,
    "The token was issued by Entra, not by the cluster: the pod reads the wrong token.",
    "token-minters",
  ),
  word(CODES.malformedToken, "The pod sent a malformed token.", "token-minters"),
  word(CODES.expiredToken, "The token has expired: its minter has stopped renewing it.", "token-minters"),
  word(CODES.wrongSecret, "The client secret does not belong to the application.", "client-secrets"),
  word(CODES.expiredSecret, "The client secret has expired.", "client-secrets"),
  phrase(
    "the token file does not exist",
    new RegExp(`${TOKEN_PATH}\\W{1,6}(no such file|does not exist)`, "i"),
    NO_MINTER,
    "token-minters",
  ),
  word(
    "clientFactory is nil",
    "The CSI controller could not log in to Azure, most often because it has no token minter.",
    "token-minters",
  ),
  phrase(
    "a Kubernetes role not found",
    /role\.rbac\.authorization\.k8s\.io\s+\\*"[^"]{1,253}"\s+not found/i,
    "A binding names a Kubernetes role that does not exist.",
    "bindings",
  ),
  phrase(
    "RoleDefinitionDoesNotExist",
    /RoleDefinitionDoesNotExist|role definition with ID '[^']{1,200}' does not exist|Role '[^']{1,200}' doesn't exist/i,
    "Azure has no such role at this scope; a new custom role takes a few minutes to propagate.",
    "roles",
  ),
  word(
    "AuthorizationFailed",
    "The caller lacks a role on this scope; a new one takes up to 10 minutes to apply.",
    "roles",
    "permissions",
  ),
  word(
    "PrincipalNotFound",
    "A role was assigned to an identity that does not exist in Entra, or has not propagated yet. Run `up` again.",
    "roles",
  ),
  word(
    "RoleAssignmentExists",
    "Something else has assigned this role already: remove that assignment, or import it.",
    "unrecorded",
    "leftover-assignments",
  ),
  word("MissingSubscriptionRegistration", "A resource provider is not registered.", "providers"),
  phrase(
    "EncryptionAtHost is not enabled",
    /EncryptionAtHost\W{1,4}feature is not enabled/i,
    "The subscription lacks the EncryptionAtHost feature, which the pool asks for.",
    "encryption-at-host",
  ),
  word("SkuNotAvailable", "The VM size is not offered here, or is temporarily out of capacity.", "vm-sizes"),
  phrase(
    "QuotaExceeded",
    /QuotaExceeded|exceeding approved .{1,80} quota/i,
    "The vCPU quota is used up.",
    "quota",
  ),
  word(
    "StorageAccountAlreadyTaken",
    "Another storage account, perhaps another customer's, has this name.",
    "names",
  ),
  phrase(
    "VaultAlreadyExists",
    /VaultAlreadyExists|already exists in deleted state/i,
    "Another vault has this name, perhaps a soft-deleted one.",
    "names",
  ),
  word(
    "cannot create already existing resource",
    "The resource exists, but not in this stack's state. An interrupted `up` can leave it so.",
    "unrecorded",
    "leftover-resources",
  ),
  phrase(
    'no matches for kind "ServiceMonitor"',
    /no matches for kind \\*"(ServiceMonitor|PrometheusRule|PodMonitor|Route|HostedCluster)/,
    "The management cluster lacks an API that HyperShift needs.",
    "management-apis",
  ),
  phrase(
    "TooManyRequests",
    /TooManyRequests|ConcurrentFederatedIdentityCredentialsWrites|AnotherOperation/,
    "Azure is throttling writes, or is busy with another operation on the same resource. Wait a few minutes and run `up` again.",
    "login",
  ),
  word(
    "RetryableError",
    "Azure accepted a network write and then failed it. The state keeps the resource as partially created: run `up` again.",
    "unrecorded",
  ),
  word(
    "cluster is unreachable",
    "The management cluster is unreachable, or rejects the login. Fix the kubeconfig and run `up` again.",
    "management",
  ),
  word(
    "BackoffLimitExceeded",
    "The installer failed. Read `kubectl logs -n hypershift -l app=hypershift-installer`; the next `up` runs it again.",
    "management-apis",
  ),
  word(
    "failed to fully initialize",
    "The object was written but did not become ready in time. Fix the cause that its conditions report; the next `up` waits for it again.",
    "conditions",
  ),
];

export function symptomsIn(text: string): Symptom[] {
  // A terminal wraps and colours what it shows.
  const plain = stripVTControlCharacters(text).replace(/\s+/g, " ");
  return SYMPTOMS.filter(({ pattern }) => pattern.test(plain));
}
