/**
 * How people reach a hosted cluster. Source: openshift/hypershift at 3ee9615: hostedcontrolplane_controller.go,
 * v2/oauth/idp_convert.go, support/pki/kas.go and validations/ocpapiserver.go.
 */

export const CLIENT_SECRET_ENTRY = "clientSecret";
export const CA_ENTRY = "ca.crt";
export const TLS_ENTRIES = { certificate: "tls.crt", key: "tls.key" } as const;

/** The router's certificate is a field of this object, which HyperShift writes once and only if it is absent. */
export const DEFAULT_INGRESS = {
  apiVersion: "operator.openshift.io/v1",
  kind: "IngressController",
  metadata: { name: "default", namespace: "openshift-ingress-operator" },
} as const;
export const ROUTER_NAMESPACE = "openshift-ingress";

/** @param template The HostedCluster's `status.oauthCallbackURLTemplate`. */
export function redirectUri(template: string, provider: string): string {
  return template.replace("[identity-provider-name]", () => provider);
}

/** The names in the API server's own certificates, apart from its public one. */
export function internalApiNames(cluster: string): string[] {
  const services = ["", ".default", ".default.svc", ".default.svc.cluster.local"];
  return [
    "localhost",
    ...["kubernetes", "openshift"].flatMap((service) => services.map((suffix) => service + suffix)),
    `api.${cluster}.hypershift.local`,
  ];
}

/** A wildcard stands for one label. */
export function coversName(pattern: string, name: string): boolean {
  return pattern === name || pattern === name.replace(/^[^.]+\./, "*.");
}
