import { ConfigMap } from "@pulumi/kubernetes/core/v1";
import { ClusterRoleBinding } from "@pulumi/kubernetes/rbac/v1";
import * as pulumi from "@pulumi/pulumi";
import { ENTRA_PROVIDER, loginObjectName, providerNames } from "../../model/cluster/login/rules";
import type { LoginSettings } from "../../model/cluster/login/settings";
import { manifestText } from "../../model/openshift/manifests";
import { CA_ENTRY, CLIENT_SECRET_ENTRY, redirectUri } from "../../model/upstream/access";
import { CLOUDS } from "../../model/upstream/clouds";
import { RBAC_GROUP, textSecret } from "../kubernetes/objects";
import { lift } from "../pulumi/inputs";
import { unknownValue } from "../pulumi/sdk-internals";
import type { AccessContext, RunningCluster, TwoStep } from "./context";
import { createEntraApplication } from "./entra-application";

export interface LoginOutputs {
  /** By provider. An existing application must list its URI. */
  readonly redirectUris: Readonly<Record<string, pulumi.Output<string>>>;
  /** The administrators' ClusterRoleBinding, as YAML for GitOps. */
  readonly manifests: pulumi.Output<string>;
}

type Provider = Omit<LoginSettings["openId"][string], "secret" | "adminGroups" | "issuer" | "clientId"> &
  Record<"issuer" | "clientId" | "clientSecret", pulumi.Input<string>>;

/** Entra's tokens of version 2 have `preferred_username` with the scope `profile`, which is a default. */
const ENTRA_CLAIMS = {
  usernameClaim: "preferred_username",
  groupsClaim: "groups",
};

export function createLogin(context: AccessContext, login: LoginSettings): TwoStep<LoginOutputs> {
  const { name, cluster, azure, secrets, opts } = context;
  const { entra, openId } = login;
  const named = (secret: string): pulumi.Output<string> =>
    pulumi.secret(secrets[secret] ?? "").apply((text) => text.trim());
  const created =
    entra && !entra.application
      ? createEntraApplication(`${name}.login`, cluster.names.loginApplication, entra, azure, opts)
      : undefined;
  const client = entra?.application
    ? {
        clientId: entra.application.clientId as pulumi.Input<string>,
        clientSecret: named(entra.application.secret),
      }
    : created;
  const issuer = pulumi.interpolate`${CLOUDS[azure.cloud].authority}/${azure.tenantId}/v2.0`;
  const providers = [
    ...(client ? [identityProvider(context, ENTRA_PROVIDER, { ...ENTRA_CLAIMS, ...client, issuer })] : []),
    ...Object.entries(openId).map(([key, provider]) =>
      identityProvider(context, key, { ...provider, clientSecret: named(provider.secret) } as Provider),
    ),
  ];
  return {
    spec: { configuration: { oauth: { identityProviders: providers.map(({ spec }) => spec) } } },
    ready: providers.flatMap(({ objects }) => objects),
    complete(running) {
      const uriOf = (provider: string): pulumi.Output<string> =>
        running.status.apply((known) =>
          known?.oauthCallbackURLTemplate
            ? redirectUri(known.oauthCallbackURLTemplate, provider)
            : unknownValue(),
        );
      created?.redirectTo(uriOf(ENTRA_PROVIDER));
      return {
        redirectUris: Object.fromEntries(providerNames(login).map((provider) => [provider, uriOf(provider)])),
        manifests: bindAdministrators(context, login, running),
      };
    },
  };
}

function identityProvider(
  { name, cluster, onManagement }: AccessContext,
  key: string,
  { issuer, clientId, clientSecret, scopes, usernameClaim, groupsClaim, ca }: Provider,
): { spec: object; objects: pulumi.Resource[] } {
  const child = `${name}.login.${key}`;
  const object = { name: loginObjectName(cluster.name, key) };
  const metadata = { ...object, namespace: cluster.settings.namespace };
  const data = { [CA_ENTRY]: ca as pulumi.Input<string> };
  return {
    objects: [
      textSecret(child, { ...metadata, entries: { [CLIENT_SECRET_ENTRY]: clientSecret } }, onManagement),
      ...(ca ? [new ConfigMap(child, { metadata, data }, onManagement)] : []),
    ],
    spec: {
      name: key,
      type: "OpenID",
      mappingMethod: "claim",
      openID: {
        issuer,
        clientID: clientId,
        clientSecret: object,
        // The operator writes an empty name back, and the list is atomic, so leaving it out would show as drift.
        ca: ca ? object : { name: "" },
        extraScopes: scopes ?? ["email", "profile"],
        claims: {
          preferredUsername: [usernameClaim],
          name: ["name"],
          email: ["email"],
          groups: [groupsClaim],
        },
      },
    },
  };
}

function bindAdministrators(
  { name, opts }: AccessContext,
  { entra, openId }: LoginSettings,
  running: RunningCluster,
): pulumi.Output<string> {
  const groups = [entra?.adminGroups ?? [], ...Object.values(openId).map(({ adminGroups }) => adminGroups)];
  // A binding with no subjects stays, so that emptying the list revokes access with every `guestObjects`.
  const binding = {
    apiVersion: "rbac.authorization.k8s.io/v1" as const,
    kind: "ClusterRoleBinding" as const,
    metadata: { name: "login-administrators" },
    roleRef: { apiGroup: RBAC_GROUP, kind: "ClusterRole", name: "cluster-admin" },
    subjects: lift(groups, (all) =>
      [...new Set(all.flat())].map((group) => ({ apiGroup: RBAC_GROUP, kind: "Group", name: group })),
    ),
  };
  const guest = running.guest();
  if (guest) new ClusterRoleBinding(`${name}.administrators`, binding, { ...opts, ...guest });
  return pulumi.output(binding).apply(manifestText);
}
