import { DISCOVERY_PATH } from "../upstream/hypershift";
import { issuerDocumentUrl } from "./keys";
import type { IssuerDocuments } from "./trust";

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
  try {
    const value: unknown = JSON.parse(text ?? "");
    return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}
