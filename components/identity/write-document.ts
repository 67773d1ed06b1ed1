import { getClientConfig, getClientToken } from "@pulumi/azure-native/authorization";
import type * as pulumi from "@pulumi/pulumi";
import { readPrincipalType } from "./deployer-role";

export interface Document {
  /** The blob, for writing. */
  readonly url: string;
  /** Where anyone can read it. */
  readonly publicUrl: string;
  readonly content: string;
}

export interface Grantee {
  readonly principalId: string;
  readonly principalType?: string;
}

export interface Outcome {
  readonly error?: string;
  /** Whether a later attempt could succeed. */
  readonly mayPass?: boolean;
}

/** What an anonymous reader such as Entra gets, or "" for nothing. It is serialized into state, so it uses only globals. */
export async function servedAt(url: string): Promise<string> {
  const reply = await fetch(url, { signal: AbortSignal.timeout(30_000) }).catch((error) => {
    // A deleted account takes its host name with it.
    if (error.cause?.code === "ENOTFOUND") return undefined;
    throw new Error(`${url} does not answer. Try again, from where the storage account can be reached.`);
  });
  if (reply && (reply.status === 429 || reply.status >= 500))
    throw new Error(`Reading ${url} failed with ${reply.status}. Try again.`);
  return reply?.ok ? reply.text() : "";
}

/** One attempt, with azure-native's login. A document that is already served takes no token and no role. */
export async function writeDocument(
  { url, publicUrl, content }: Document,
  grantees: readonly Grantee[],
  parent?: pulumi.Resource,
): Promise<Outcome> {
  if ((await servedAt(publicUrl).catch(() => undefined)) === content) return {};
  // The same in every cloud.
  const { token } = await getClientToken({ endpoint: "https://storage.azure.com" }, { parent });
  const headers = {
    authorization: `Bearer ${token}`,
    "content-type": "application/json",
    "x-ms-blob-type": "BlockBlob",
    "x-ms-version": "2023-11-03",
  };
  const request = { method: "PUT", headers, body: content, signal: AbortSignal.timeout(60_000) };
  const reply = await fetch(url, request).catch(() => undefined);
  if (reply?.ok) return {};
  if (!reply) {
    // A new account's name may not resolve yet.
    const error = `${url} does not answer. Run \`up\` again, from where the storage account can be reached.`;
    return { error, mayPass: true };
  }
  const code = reply.headers.get("x-ms-error-code");
  const failure = `Writing ${url} failed with ${reply.status} ${code}.`;
  if (code !== "AuthorizationPermissionMismatch")
    return { error: failure, mayPass: reply.status === 429 || reply.status >= 500 };
  const { objectId } = await getClientConfig({ parent });
  const entry = `{ principalId: ${objectId}, principalType: ${readPrincipalType(token)} }`;
  return {
    error: `${failure} Whoever runs \`up\` needs Storage Blob Data Contributor: add ${entry} to issuer.publishers unless it is there, and run \`up\` again.`,
    // A retry helps only a principal whose role assignment is still propagating.
    mayPass: grantees.some(
      ({ principalId, principalType }) =>
        principalType === "Group" || principalId.toLowerCase() === objectId.toLowerCase(),
    ),
  };
}
