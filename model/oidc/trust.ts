/** The one trust check: would Entra exchange this service account's token for this identity, and if not, why? */
import { fromJson } from "../schema/text";
import { DISCOVERY_PATH } from "../upstream/hypershift";
import { issuerDocumentUrl, type PublishedKey } from "./keys";

export type TrustLink = "documents" | "issuer" | "key" | "keyId" | "clientId" | "subject" | "audience";

export interface BrokenLink {
  readonly link: TrustLink;
  readonly message: string;
}

/** What the cluster puts in a token. */
export interface TokenClaims {
  readonly issuer: string;
  readonly subject: string;
  readonly audience: string;
}

export interface FederatedCredential {
  readonly issuer: string;
  readonly subject: string;
  readonly audiences: readonly string[];
}

/** What an anonymous reader gets from the issuer; undefined for a document that it cannot read. */
export interface IssuerDocuments {
  readonly discovery?: { readonly issuer?: string };
  readonly keys?: readonly Partial<PublishedKey>[];
}

/** The issuer's half: do the published documents validate tokens of this issuer, signed with this key? */
export function checkIssuer(
  issuer: string,
  signer: PublishedKey,
  documents: IssuerDocuments,
): BrokenLink | undefined {
  const { discovery, keys } = documents;
  if (!discovery || !keys) {
    const missing = discovery ? "key set" : "discovery document";
    return broken(
      "documents",
      `the ${missing} of ${issuer} cannot be read anonymously; allow public reads, or publish it again`,
    );
  }
  if (discovery.issuer !== issuer) {
    return broken(
      "issuer",
      `tokens say "${issuer}" but the discovery document says "${discovery.issuer}"; they must be identical`,
    );
  }
  const published = keys.filter(({ n, e }) => n === signer.n && e === signer.e);
  if (published.length === 0) {
    return broken(
      "key",
      `the key set lacks the signing key ${signer.kid}; publish it, or sign with a published key`,
    );
  }
  if (!published.some(({ kid }) => kid === signer.kid)) {
    return broken(
      "keyId",
      `the signing key is published as "${published[0]?.kid}" but tokens name it "${signer.kid}"; publish it under that ID`,
    );
  }
  return undefined;
}

/**
 * The identity's half: does it trust such a token?
 * `credentials` are those of the identity with this client ID, or undefined when there is no such identity.
 * `clientIdsTrusting` names the identities that do federate the subject, which shows a swapped client ID as such.
 */
export function checkFederation(
  token: TokenClaims,
  clientId: string,
  credentials: readonly FederatedCredential[] | undefined,
  clientIdsTrusting: readonly string[] = [],
): BrokenLink | undefined {
  if (!credentials)
    return broken(
      "clientId",
      `no identity has the client ID ${clientId}; use the client ID of the identity for ${token.subject}`,
    );
  const forSubject = credentials.filter(({ subject }) => subject === token.subject);
  if (forSubject.length === 0) {
    const other = clientIdsTrusting.find((id) => id !== clientId);
    return other
      ? broken(
          "clientId",
          `${token.subject} is federated with the client ID ${other}, not ${clientId}; use that one`,
        )
      : broken("subject", `identity ${clientId} has no federated credential for ${token.subject}; add one`);
  }
  const credential = forSubject.find(({ issuer }) => issuer === token.issuer);
  if (!credential) {
    return broken(
      "issuer",
      `tokens say "${token.issuer}" but the credential for ${token.subject} trusts "${forSubject[0]?.issuer}"; they must be identical`,
    );
  }
  if (!credential.audiences.includes(token.audience)) {
    return broken(
      "audience",
      `tokens of ${token.subject} are for "${token.audience}" but its credential expects "${credential.audiences.join(", ")}"; change the credential`,
    );
  }
  return undefined;
}

function broken(link: TrustLink, message: string): BrokenLink {
  return { link, message };
}

/** Reads an issuer's documents the way Entra does. `getText` is anonymous, and gives undefined for a refusal. */
export async function readIssuerDocuments(
  issuer: string,
  getText: (url: string) => Promise<string | undefined>,
): Promise<IssuerDocuments> {
  const discovery = objectIn(await getText(issuerDocumentUrl(issuer, DISCOVERY_PATH)));
  const keySet =
    typeof discovery?.jwks_uri === "string" ? objectIn(await getText(discovery.jwks_uri)) : undefined;
  return { discovery, keys: Array.isArray(keySet?.keys) ? keySet.keys.filter(Boolean) : undefined };
}

function objectIn(text: string | undefined): Record<string, unknown> | undefined {
  const value = fromJson(text);
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : undefined;
}
