import { validityError } from "../../openshift/certificates";
import { valueAt } from "../../schema/objects";
import { known, type Late } from "../../schema/pending";
import { asWarnings, mayBeDeployed, type Problem, under, when } from "../../schema/problem";
import { coversName, internalApiNames, ROUTER_NAMESPACE } from "../../upstream/access";
import { publishServices } from "../control-plane/services";
import type { ClusterLayout, ClusterOutline } from "../layout";
import { namedSecretProblems } from "../named-secrets";
import { guestDelivery } from "../workloads/rules";
import { chainOf, dnsNamesOf, expiryWarning, keyError } from "./chain";
import type { CertificatesSettings } from "./settings";

type Cluster = ClusterOutline & Partial<ClusterLayout>;
type Secrets = Readonly<Record<string, unknown>>;

export const APPLICATIONS_SECRET = "applications-certificate";
export const apiSecretName = (cluster: string): string => `${cluster}.api-certificate`;

export function certificateProblems(cluster: Cluster, secrets: Secrets): Problem[] {
  const { certificates: { api, applications } = {}, overrides } = cluster.settings;
  const wildcard = cluster.domain && `*.apps.${cluster.domain}`;
  return [
    ...under(
      "certificates.api",
      api ? [...pairProblems(api, api.name, secrets), ...apiProblems(api, cluster)] : [],
    ),
    ...under(
      "certificates.applications",
      applications
        ? [...pairProblems(applications, wildcard, secrets), ...routerProblems(applications.key, cluster)]
        : [],
    ),
    ...["kubeAPIServerDNSName", "configuration.apiServer.servingCerts.namedCertificates"].flatMap((field) =>
      when(
        api && valueAt(overrides, field) !== undefined,
        `overrides.${field}`,
        "would replace what certificates.api sets; keep one of the two",
      ),
    ),
  ];
}

function pairProblems(
  { certificate, key }: { readonly certificate: Late<string>; readonly key?: string },
  name: string | undefined,
  secrets: Secrets,
): Problem[] {
  const chain = chainOf(known(certificate));
  const [leaf] = chain;
  const names = leaf ? dnsNamesOf(leaf) : [];
  return [
    ...(key === undefined ? [] : namedSecretProblems("key", key, secrets, (pem) => keyError(pem, leaf))),
    ...when(
      leaf && name && !names.some((each) => coversName(each, name)),
      "certificate",
      `is for ${names.join(", ") || "no DNS name"}; have it issued with ${name} as a subject alternative name`,
    ),
    ...chain.flatMap((each, index) => {
      const [error, warning] = [validityError(each), expiryWarning(each)];
      const message = `${index > 0 ? `has an issuer, number ${index + 1} in the chain, that ` : ""}${error ?? warning}; replace it with a current one`;
      return (error ? mayBeDeployed : asWarnings)(when(error ?? warning, "certificate", message));
    }),
    ...asWarnings(
      when(
        chain.length === 1 && !leaf?.verify(leaf.publicKey),
        "certificate",
        "has no issuer after it, so only a client that trusts its issuer directly accepts it; append the chain",
      ),
    ),
  ];
}

function apiProblems(
  { name, certificate, record }: NonNullable<CertificatesSettings["api"]>,
  cluster: Cluster,
): Problem[] {
  const { platform, domain, settings } = cluster;
  const zone = settings.ownZone ? domain : platform?.baseDomain;
  const published = publishServices({ ...cluster, topology: settings.topology, oauth: "Route" }).map(
    ({ service, servicePublishingStrategy }) => [service, servicePublishingStrategy.route?.hostname] as const,
  );
  const own = [
    ...internalApiNames(cluster.name),
    ...published.flatMap(([service, host]) => (service === "APIServer" && host) || []),
  ];
  const [leaf] = chainOf(known(certificate));
  const clash = own.find((host) => leaf && dnsNamesOf(leaf).some((each) => coversName(each, host)));
  const isTaken =
    own.includes(name) ||
    published.some(([, host]) => host === name) ||
    `.${name}`.endsWith(`.apps.${domain}`);
  return [
    ...when(
      isTaken,
      "name",
      `${name} is a name that HyperShift or the router serves already; choose another`,
    ),
    ...when(
      clash && !isTaken,
      "certificate",
      `also covers ${clash}, a name of the API server's own certificate, so HyperShift refuses it; have one issued for ${name} alone`,
    ),
    ...when(
      record && zone && !name.endsWith(`.${zone}`),
      "name",
      `${name} is not below ${zone}, so the stack cannot create its record; choose a name there, or set record to false and create it yourself`,
    ),
  ];
}

function routerProblems(key: string | undefined, { settings }: Cluster): Problem[] {
  const isOutput = guestDelivery(settings) === "output";
  return [
    ...when(
      settings.capabilities.disabled.includes("Ingress"),
      "",
      "needs the router, but the Ingress capability is disabled; remove one of the two",
    ),
    ...when(!isOutput && key === undefined, "key", "is missing; name the secret that holds the private key"),
    ...asWarnings(
      when(
        isOutput && key !== undefined,
        "key",
        `is not delivered, because guestObjects is output and no output holds a private key; create the Secret ${ROUTER_NAMESPACE}/${APPLICATIONS_SECRET} yourself, and remove this setting`,
      ),
    ),
  ];
}
