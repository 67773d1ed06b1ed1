/** Judges a change of the release or of a key by the guard's record, and by the live HostedCluster where that is in doubt. */
import { CustomResource } from "@pulumi/kubernetes/apiextensions";
import * as pulumi from "@pulumi/pulumi";
import { shortHash } from "../../model/azure/names";
import { effectiveRelease } from "../../model/cluster/changes";
import {
  droppedEtcdKeys,
  needsLiveVersion,
  rolloutFindings,
  type RolloutHistory,
  rotationUnsupported,
  SKIPPED_STAGE,
  skippedGeneration,
  type WantedRollout,
} from "../../model/cluster/rollout";
import type { ClusterSettings } from "../../model/cluster/settings";
import { NOT_KNOWN } from "../../model/guard/compare";
import type { Finding } from "../../model/guard/findings";
import { type DeploymentRecord, MAIN, unfinished } from "../../model/guard/record";
import { stepOf } from "../../model/oidc/rotation";
import { toRelease } from "../../model/openshift/versions";
import { valueAt } from "../../model/schema/objects";
import { API_VERSION } from "../../model/upstream/hypershift";
import type { Sequence } from "../guard/first-values";
import { peek } from "../pulumi/sdk-internals";
import type { CheckedArgs } from "./args";

interface LiveCluster {
  readonly spec: pulumi.Output<unknown>;
  readonly status: pulumi.Output<
    Record<string, { history?: { version?: string }[] } | undefined> | undefined
  >;
}

export async function wantedRollout(settings: ClusterSettings): Promise<WantedRollout> {
  const { encryption, issuer } = settings;
  const shared = {
    release: toRelease(effectiveRelease<string>(settings)).image,
    signingStep: stepOf(issuer.signingKey),
  };
  if (encryption.type !== "existingKey") {
    const { type = "aescbc", generation } = encryption;
    return { ...shared, etcdKey: { type, id: generation }, backupKey: generation - 1 };
  }
  const idOf = async (url: pulumi.Input<string | undefined>): Promise<string> =>
    (await peek(pulumi.output(url).apply((known) => shortHash(10, String(known).toLowerCase())))) ??
    NOT_KNOWN;
  const etcdKey = { type: encryption.type, id: await idOf(encryption.keyUrl) };
  return { ...shared, etcdKey, backupKey: await idOf(encryption.previousKeyUrl) };
}

/** A hash of the active etcd key that the HostedCluster's spec names. */
export function specKeyOf(hostedCluster: CustomResource): pulumi.Output<string> {
  return (hostedCluster as unknown as LiveCluster).spec.apply((spec) => {
    const { aescbc, kms } = (valueAt(spec, "secretEncryption") ?? {}) as Record<string, unknown>;
    const fields = ["keyVaultName", "keyName", "keyVersion"].map((field) =>
      valueAt(kms, `azure.activeKey.${field}`),
    );
    return shortHash(10, ...[valueAt(aescbc, "activeKey.name"), ...fields].map(String));
  });
}

export async function checkRollout(
  name: string,
  { cluster, platform }: CheckedArgs,
  { record, isForgiven, guard }: { record: DeploymentRecord; isForgiven: boolean; guard: pulumi.Resource },
): Promise<Finding[]> {
  const wanted = await wantedRollout(cluster.settings);
  const deployed = record.parts[MAIN];
  const history = { deployed: deployed?.rollout, unfinished: unfinished(record) };
  // A key that a preview does not know is judged by the update.
  const known =
    wanted.etcdKey.id === NOT_KNOWN
      ? { ...wanted, etcdKey: history.deployed?.etcdKey ?? wanted.etcdKey }
      : wanted;
  const judge = (all: RolloutHistory): Finding[] => [
    ...((isForgiven && !deployed) || known !== wanted ? [] : droppedEtcdKeys(all, known)),
    ...(isForgiven ? [] : rolloutFindings(all, known)),
  ];
  const findings = judge(history);
  const isInDoubt =
    (findings.length > 0 && history.unfinished.length > 0) || needsLiveVersion(history, wanted);
  if (!deployed || !isInDoubt) return findings;

  const live = new CustomResource(
    `${name}.live`,
    { apiVersion: API_VERSION, kind: "HostedCluster", spec: undefined, status: undefined },
    {
      id: `${cluster.settings.namespace}/${cluster.name}`,
      parent: guard,
      provider: platform.provider,
      additionalSecretOutputs: ["metadata", "spec"],
    },
  );
  const status = await peek((live as unknown as LiveCluster).status);
  // The control plane upgrades first. Before it has a history of its own, the cluster's is the only one.
  const [latest] = (status?.controlPlaneVersion ?? status?.version)?.history ?? [];
  const hasDeployedKey = (await peek(specKeyOf(live))) === deployed.specKey;
  return judge({ ...history, live: { version: latest?.version, hasDeployedKey } });
}

/** The rotations as the markers of release 0.1.0 count them. */
export function rotationSequences({
  issuer,
  encryption,
  release,
}: ClusterSettings): Record<string, Sequence> {
  const step = stepOf(issuer.signingKey);
  const signing = { step, next: [step - 1, step + 1].filter((other) => other >= 0), skipped: SKIPPED_STAGE };
  if (encryption.type === "existingKey") return { signing };

  const { generation, type } = encryption;
  const skipped = skippedGeneration(generation);
  const unrecorded = {
    ...skipped,
    effect: "cannot change before an `up` has recorded the deployed release",
    remedy: `set it back to ${generation - 1}, and raise it after that \`up\` has finished`,
  };
  // Every release that takes a vault key tracks its active key, so an unrecorded one does no harm.
  const refusal =
    rotationUnsupported(generation, toRelease(release).version) ?? (type === "kms" ? undefined : unrecorded);
  // An `up` that timed out on the rotation left no marker of it.
  const unlessApplied = `If the HostedCluster already names key ${generation}, keep it, and see "Rescue a cluster" in docs/upgrading.md: raising rebaseline lets it through`;
  const unchecked = refusal && { ...refusal, remedy: `${refusal.remedy}. ${unlessApplied}` };
  return { signing, etcd: { step: generation, next: [generation + 1], skipped, unchecked } };
}
