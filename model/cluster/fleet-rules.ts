/** Checks that no two clusters of one stack share what must be exclusive. The policy pack does so across stacks. */
import { keyIdOf, signingKeyError, toPkcs1 } from "../oidc/keys";
import { findExistingKey, keysInUse } from "../oidc/rotation";
import { known, type Late } from "../schema/pending";
import type { Problem } from "../schema/problem";
import { controlPlaneNamespace } from "../upstream/hypershift";
import { clusterObjectNames } from "./control-plane/object-names";
import { claim, Claims, EXCLUSIVE } from "./exclusive";
import { clientIdsIn } from "./identity/rules";
import { existingVnetId } from "./network/rules";
import { nodePoolName, poolZones } from "./pools/sizes";
import type { ClusterSettings } from "./settings";

type Setting = readonly [path: string, kind: keyof typeof EXCLUSIVE, value: Late<string | undefined>];

export function sharingProblems(
  clusters: Readonly<Record<string, ClusterSettings>>,
  secrets: Readonly<Record<string, string>>,
): Problem[] {
  const claims = new Claims<string>();
  return Object.entries(clusters).flatMap(([name, cluster]) =>
    exclusiveSettings(name, cluster, secrets).flatMap(([path, kind, late]) => {
      const owner = claims.add(claim(kind, known(late)), name);
      const message = `the ${kind} ${known(late)} is also cluster ${owner}'s, ${EXCLUSIVE[kind]}`;
      return owner === undefined ? [] : { path: `${name}.${path}`, message };
    }),
  );
}

function exclusiveSettings(
  name: string,
  cluster: ClusterSettings,
  secrets: Readonly<Record<string, string>>,
): Setting[] {
  const { issuer, identities, namespace, network } = cluster;
  const keys = keysInUse(issuer.signingKey).published.map((generation): Setting => {
    const pem = findExistingKey(issuer.signingKey, secrets, generation);
    const keyId = pem && !signingKeyError(pem) ? keyIdOf(toPkcs1(pem)) : undefined;
    return [`issuer.signingKey.secrets.${generation}`, "signing key", keyId];
  });
  const file = known(identities?.workloadIdentities);
  const clientIds = Object.values(file ? clientIdsIn(file) : {});
  const pools = Object.entries(cluster.nodePools).flatMap(([key, pool]) =>
    poolZones(pool).map((zone): Setting => [
      `nodePools.${key}`,
      "NodePool",
      `${namespace}/${nodePoolName(name, key, zone, pool.name)}`,
    ]),
  );
  const objects = clusterObjectNames(name, cluster).map(([setting, kind, objectName]): Setting => [
    `objectNames.${setting}`,
    kind,
    `${namespace}/${objectName}`,
  ]);
  return [
    issuer.type === "existing"
      ? ["issuer.url", "issuer", issuer.url]
      : ["issuer.storageAccount", "storage account name", issuer.storageAccount],
    ...keys,
    ...clientIds.map((id): Setting => ["identities.workloadIdentities", "client ID", id]),
    ["infraId", "infra ID", cluster.infraId],
    ["namespace", "control plane namespace", controlPlaneNamespace(namespace, name)],
    ["resourceGroup", "resource group", cluster.resourceGroup],
    [
      "network",
      "private cluster's VNet",
      cluster.topology === "Public" ? undefined : existingVnetId(network),
    ],
    ...pools,
    ...objects,
  ];
}
