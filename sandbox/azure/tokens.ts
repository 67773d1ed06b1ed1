import { decodeJwt, UnsecuredJWT } from "jose";
import { LOGIN } from "../../testing/providers/azure-native";
import { refuseIf, type Call } from "./http";

/** The stand-in's access tokens are unsigned: they only say who calls, and for which service. */
export function accessToken(scope: string, objectId: string = LOGIN.objectId): string {
  return new UnsecuredJWT({ oid: objectId, tid: LOGIN.tenantId })
    .setAudience(scope.replace(/\/*(\.default)?$/, ""))
    .setExpirationTime("1h")
    .encode();
}

/** Returns the caller's object ID. */
export function requireToken({ headers }: Call, ...audiences: readonly string[]): string {
  const token = /^Bearer (\S+\.\S+\.\S*)$/.exec(headers.authorization ?? "")?.[1];
  refuseIf(!token, 401, "AuthenticationFailed", "The 'Authorization' header is missing or holds no token.");
  const { aud, oid } = decodeJwt(token ?? "");
  const audience = String(aud);
  refuseIf(
    !audiences.includes(audience),
    401,
    "InvalidAuthenticationTokenAudience",
    `The token is for '${audience}', not '${audiences[0]}'.`,
  );
  return String(oid);
}
