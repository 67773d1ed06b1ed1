/** What is checked of a cluster's names: against Azure's rules, against the deployed ones, and against other clusters'. */
import { deriveInfraId, vaultName } from "../../azure/names";
import { immutablePatterns, nameProblems, RANDOM } from "../../azure/patterns";
import type { ImmutableValues } from "../../schema/immutable";
import { known } from "../../schema/pending";
import type { Problem } from "../../schema/problem";
import { NAME_RULES } from "../../upstream/name-rules";
import { Claims } from "../exclusive";
import { type ClusterContext, type ClusterLayout, outlineCluster } from "../layout";
import type { ClusterSettings } from "../settings";
import { chooseNames } from "./names";
import { type PlacedName, usedNames } from "./used";

export function namingProblems(cluster: ClusterLayout): Problem[] {
  const { naming } = cluster.settings;
  return naming ? nameProblems(naming, usedNames(cluster, cluster.names)) : [];
}

/** The storage account and the vault are left out, since the guard has their names under the settings that give one. */
export function immutableNames(cluster: ClusterLayout): ImmutableValues {
  const derived = chooseNames({ clusterName: cluster.name, infraId: cluster.infraId });
  const [used = [], usual = []] = [cluster.names, derived].map((names) =>
    usedNames(cluster, names).filter(({ kind }) => kind !== "storageAccount" && kind !== "vault"),
  );
  return immutablePatterns(cluster.names.patterns, used, usual);
}

export function namedIssuer({ settings: { issuer }, names }: ClusterLayout): ClusterSettings["issuer"] {
  if (issuer.type === "existing") return issuer;
  return { ...issuer, storageAccount: issuer.storageAccount ?? names.storageAccount };
}

/** The vault's name from its pattern, unless that is the derived name. */
export function patternedVault({ name, names: { vault } }: ClusterLayout): string | undefined {
  const anyRandom = "0a1b2c3d";
  return vault?.replace(RANDOM, anyRandom) === vaultName(name, anyRandom) ? undefined : vault;
}

/** @param layouts Undefined when the platform is in another stack. */
export function sharedNameProblems(
  clusters: Readonly<Record<string, ClusterSettings>>,
  layouts: Readonly<Record<string, ClusterLayout>> | undefined,
  context: ClusterContext,
): Problem[] {
  if (!Object.values(clusters).some(({ naming }) => naming)) return [];
  const claims = new Claims<string>();
  const problems = new Map<string, Problem>();
  for (const [cluster, settings] of Object.entries(clusters)) {
    const layout = layouts?.[cluster];
    const used = layout ? usedNames(layout, layout.names) : namesWithoutPlatform(cluster, settings, context);
    for (const { kind, name, within } of used) {
      const isCertain = within !== undefined && !name.includes(RANDOM);
      const key = isCertain ? `${kind} ${within} ${name}`.toLowerCase() : undefined;
      const owner = claims.add({ key, what: name }, cluster);
      // Without a pattern, only equal infra IDs give equal names, and those have a rule of their own.
      const culprit = owner && [cluster, owner].find((each) => clusters[each]?.naming?.[kind]);
      if (!culprit) continue;
      const path = `${culprit}.naming.${kind}`;
      const message = `gives the ${NAME_RULES[kind].what} the name "${name}", which is also cluster ${culprit === owner ? cluster : owner}'s, and there can be only one; tell them apart in the pattern, with {cluster} or {hash}`;
      if (!problems.has(path)) problems.set(path, { path, message });
    }
  }
  return [...problems.values()];
}

/** Derived infra IDs differ with or without the platform's part in them, which is all that a comparison needs. */
function namesWithoutPlatform(
  name: string,
  settings: ClusterSettings,
  context: ClusterContext,
): PlacedName[] {
  const { namespace, naming } = settings;
  const infraId = settings.infraId ?? deriveInfraId({ name, namespace, management: "", baseDomain: "" });
  const location = known(settings.location ?? context.location);
  const names = chooseNames({ clusterName: name, infraId, location }, naming);
  return usedNames(outlineCluster(name, settings, context), names);
}
