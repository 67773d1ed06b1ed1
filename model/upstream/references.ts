/**
 * The fields that name a Secret or a ConfigMap in the HostedCluster's namespace. Source: openshift/hypershift at 3ee9615,
 * api/util/configrefs/refs.go and the two kinds' controllers.
 */
import type { SpecKind } from "./spec-facts";

export type ObjectKind = "Secret" | "ConfigMap";

const below = (prefix: string, fields: readonly string[]): string[] =>
  fields.map((field) => `${prefix}.${field}`);
const PROVIDERS = "configuration.oauth.identityProviders.*";

/** `*` stands for each item of a list. */
const FIELDS: Record<SpecKind, Record<ObjectKind, readonly string[]>> = {
  HostedCluster: {
    Secret: [
      ...["pullSecret", "sshKey", "serviceAccountSigningKey", "auditWebhook"],
      ...below("configuration", [
        "apiServer.servingCerts.namedCertificates.*.servingCertificate",
        "authentication.webhookTokenAuthenticators.*.kubeConfig",
        "authentication.webhookTokenAuthenticator.kubeConfig",
        "authentication.oidcProviders.*.oidcClients.*.clientSecret",
        "ingress.componentRoutes.*.servingCertKeyPairSecret",
        ...below("oauth.templates", ["error", "login", "providerSelection"]),
      ]),
      ...below(PROVIDERS, [
        ...["github", "gitlab", "google", "openID"].map((type) => `${type}.clientSecret`),
        ...["basicAuth", "keystone"].flatMap((type) => below(type, ["tlsClientCert", "tlsClientKey"])),
        ...["htpasswd.fileData", "ldap.bindPassword"],
      ]),
    ],
    ConfigMap: [
      "additionalTrustBundle",
      ...below("configuration", [
        "apiServer.clientCA",
        "authentication.oauthMetadata",
        "authentication.oidcProviders.*.issuer.issuerCertificateAuthority",
        "image.additionalTrustedCA",
        "proxy.trustedCA",
        "scheduler.policy",
      ]),
      ...["basicAuth", "github", "gitlab", "keystone", "ldap", "openID", "requestHeader"].map(
        (type) => `${PROVIDERS}.${type}.ca`,
      ),
    ],
  },
  NodePool: { Secret: [], ConfigMap: ["config.*", "tuningConfig.*"] },
};

export interface ObjectReference {
  readonly path: string;
  readonly kind: ObjectKind;
  readonly name: string;
}

/** The objects that a spec, or a patch of one, names in plain text. */
export function referencesIn(of: SpecKind, spec: unknown): ObjectReference[] {
  const find = (
    kind: ObjectKind,
    value: unknown,
    [key, ...rest]: string[],
    path: string[],
  ): ObjectReference[] => {
    if (key === undefined)
      return typeof value === "string" && value ? [{ path: path.join("."), kind, name: value }] : [];
    if (key !== "*")
      return value && Object.hasOwn(value, key)
        ? find(kind, Reflect.get(value, key), rest, [...path, key])
        : [];
    return Array.isArray(value)
      ? value.flatMap((item, index) => find(kind, item, rest, [...path, `${index}`]))
      : [];
  };
  return (["Secret", "ConfigMap"] as const).flatMap((kind) =>
    FIELDS[of][kind].flatMap((field) => find(kind, spec, `${field}.name`.split("."), [])),
  );
}
