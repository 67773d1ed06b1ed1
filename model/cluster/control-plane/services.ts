import type { Topology } from "../../upstream/hypershift";
import type { ServicePublishing } from "../../upstream/specs";

export interface Publishing {
  readonly name: string;
  readonly topology: Topology;
  readonly oauth: "Route" | "LoadBalancer";
  readonly externalDnsDomain?: string;
}

/**
 * How each control plane service is reached. The list is immutable, so its order is upstream's.
 * The host names cannot be chosen, because a private cluster's DNS records always use these.
 */
export function publishServices({
  name,
  topology,
  oauth,
  externalDnsDomain,
}: Publishing): ServicePublishing[] {
  const publish = (
    service: ServicePublishing["service"],
    type: "Route" | "LoadBalancer",
    prefix?: string,
  ): ServicePublishing => {
    const named =
      prefix && externalDnsDomain ? { hostname: `${prefix}-${name}.${externalDnsDomain}` } : undefined;
    return {
      service,
      servicePublishingStrategy: { type, [type === "Route" ? "route" : "loadBalancer"]: named },
    };
  };
  // A private cluster's nodes reach these two through the private endpoint, under HyperShift's own names.
  const ifPublic = (prefix: string): string | undefined => (topology === "Public" ? prefix : undefined);
  return [
    publish("APIServer", externalDnsDomain || topology === "Private" ? "Route" : "LoadBalancer", "api"),
    publish("Ignition", "Route", ifPublic("ignition")),
    publish("Konnectivity", "Route", ifPublic("konnectivity")),
    publish("OAuthServer", oauth, "oauth"),
  ];
}
