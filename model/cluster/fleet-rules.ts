/** What no two clusters of one stack may share. The policy pack has the rules that span stacks. */
import { keyIdOf, signingKeyFault, toPkcs1 } from "../oidc/keys";
import { broughtKeyOf, keysInUse } from "../oidc/rotation";
import { known, type Late } from "../schema/pending";
import type { Problem } from "../schema/problem";
import { controlPlaneNamespace } from "../upstream/hypershift";
import { clientIdsIn } from "./identity/rules";
import { existingVnetId } from "./network/rules";
import { nodePoolName, zonesOf } from "./pools/sizes";
import type { ClusterSettings } from "./settings";

/** Something that a cluster must have to itself. */
interface Claim {
  readonly path: string;
  readonly what: string | undefined;
  readonly why: string;
}

export function sharingProblems(
  clusters: Readonly<Record<string, ClusterSettings>>,
  secrets: Readonly<Record<string, string>>,
): Problem[] {
  const owners = new Map<string, string>();
  return Object.entries(clusters).flatMap(([name, cluster]) =>
    claimsOf(name, cluster, secrets).flatMap(({ path, what, why }) => {
      if (what === undefined) return [];
      const owner = owners.get(what.toLowerCase()) ?? name;
      owners.set(what.toLowerCase(), owner);
      return owner === name
        ? []
        : [{ path: `${name}.${path}`, message: `${what} is also cluster ${owner}'s, ${why}` }];
    }),
  );
}

function claimsOf(
  name: string,
  cluster: ClusterSettings,
  secrets: Readonly<Record<string, string>>,
): Claim[] {
  const { issuer, identities, namespace, network } = cluster;
  const claim = (path: string, kind: string, value: Late<string | undefined>, why: string): Claim => ({
    path,
    what: known(value) && `${kind} ${known(value)}`,
    why,
  });
  const impersonation = "so each could act as the other; give each its own";
  const clash = "and there can be only one; change one of them";
  const keys = keysInUse(issuer.signingKey).published.map((generation) => {
    const pem = broughtKeyOf(issuer.signingKey, secrets, generation);
    const keyId = pem && !signingKeyFault(pem) ? keyIdOf(toPkcs1(pem)) : undefined;
    return claim(`issuer.signingKey.secrets.${generation}`, "the signing key", keyId, impersonation);
  });
  const file = known(identities?.workloadIdentities);
  const clientIds = Object.values(file ? clientIdsIn(file) : {});
  const pools = Object.entries(cluster.nodePools).flatMap(([key, pool]) =>
    zonesOf(pool).map((zone) =>
      claim(`nodePools.${key}`, "the NodePool", `${namespace}/${nodePoolName(name, key, zone)}`, clash),
    ),
  );
  return [
    issuer.type === "existing"
      ? claim("issuer.url", "the issuer", issuer.url, impersonation)
      : claim("issuer.storageAccount", "the issuer's storage account", issuer.storageAccount, impersonation),
    ...keys,
    ...clientIds.map((id) => claim("identities.workloadIdentities", "the identity", id, impersonation)),
    claim("infraId", "the infra ID", cluster.infraId, clash),
    claim("namespace", "the control plane namespace", controlPlaneNamespace(namespace, name), clash),
    claim(
      "resourceGroup",
      "the resource group",
      cluster.resourceGroup,
      "so each could delete the other's machines; give each its own",
    ),
    claim(
      "network",
      "as the network of a private cluster, the VNet",
      cluster.topology === "Public" ? undefined : existingVnetId(network),
      "and their private zones would clash; give each its own",
    ),
    ...pools,
  ];
}
