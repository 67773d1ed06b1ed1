/** The certificates in test/fixtures/certificates, which OpenSSL made, and their key. */
import { createECDH, createPrivateKey } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";

export const certificate = (...names: string[]) =>
  names.map((name) => readFileSync(join(__dirname, `../fixtures/certificates/${name}.pem`), "utf8")).join("");

/** Every server's certificate there has the key of seed 1, so that the repository holds no private key. */
export function keyOf(seed: number): string {
  const curve = createECDH("prime256v1");
  const secret = Buffer.alloc(32, seed);
  curve.setPrivateKey(secret);
  const point = curve.getPublicKey();
  const [d, x, y] = [secret, point.subarray(1, 33), point.subarray(33)].map((part) =>
    part.toString("base64url"),
  );
  const key = createPrivateKey({ format: "jwk", key: { kty: "EC", crv: "P-256", d, x, y } });
  return key.export({ type: "pkcs8", format: "pem" }).toString();
}
