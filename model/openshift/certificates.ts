/** Certificates in PEM, read as OpenShift reads them. Source: CertsFromPEM in openshift/library-go, and Go's encoding/pem. */
import { X509Certificate } from "node:crypto";
import { cleanText } from "../schema/text";

const BLOCK = /^-----BEGIN CERTIFICATE-----[ \t]*\n([A-Za-z0-9+/=\s]*\n)-----END CERTIFICATE-----[ \t]*$/gm;

export type Certificates =
  | {
      /** There is at least one, in the order of the text. */
      readonly certificates: readonly X509Certificate[];
      /** How many PEM blocks OpenShift passes over without an error: those that are cut off, or of another type. */
      readonly skipped: number;
    }
  | { readonly error: string };

/** An error follows the setting's name, and never quotes the text. */
export function readCertificates(pem: string): Certificates {
  const text = cleanText(pem);
  const certificates: X509Certificate[] = [];
  for (const [, body = ""] of text.matchAll(BLOCK)) {
    const base64 = body.replace(/\s/g, "");
    // Go takes a block whose base64 has lost its padding for no block at all.
    if (base64.length % 4 !== 0) continue;
    try {
      certificates.push(new X509Certificate(Buffer.from(base64, "base64")));
    } catch {
      return {
        error: `has a damaged certificate, number ${certificates.length + 1}, for which OpenShift rejects them all; copy it again, and check it with \`openssl x509 -noout -text\``,
      };
    }
  }
  if (certificates.length === 0) {
    return {
      error:
        "holds no complete PEM certificate; give all of it, with its BEGIN CERTIFICATE and END CERTIFICATE lines each on a line of their own",
    };
  }
  return { certificates, skipped: text.split("-----BEGIN ").length - 1 - certificates.length };
}

/** Completes "the certificate …" if it is not valid at that time. */
export function validityError({ validFrom, validTo }: X509Certificate, now = new Date()): string | undefined {
  const [from, to] = [new Date(validFrom), new Date(validTo)];
  const day = (date: Date): string => date.toISOString().slice(0, 10);
  if (now > to) return `expired on ${day(to)}`;
  return now < from ? `is not valid before ${day(from)}` : undefined;
}
