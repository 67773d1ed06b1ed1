/** The steps that a running cluster's release and keys may take, given every `up` that may have reached it. */
import { downgrade } from "../guard/compare";
import type { Finding } from "../guard/findings";
import type { Rollout } from "../guard/record";
import { hasFeature, toRelease } from "../openshift/versions";
import { FEATURES } from "../upstream/releases";

export interface RolloutHistory {
  /** The last one that the control plane finished. It is undefined for a cluster that has never come up. */
  readonly deployed?: Rollout;
  /** Those that were started since. */
  readonly unfinished: readonly Rollout[];
  /** What the HostedCluster shows, if it was read. */
  readonly live?: { readonly version?: string; readonly hasDeployedKey: boolean };
}

export interface WantedRollout extends Rollout {
  /** The `id` of the etcd key that stays in the spec beside the active one. */
  readonly backupKey?: Rollout["etcdKey"]["id"];
}

export const SKIPPED_STAGE = {
  setting: "issuer.signingKey",
  effect: "skips a stage, so tokens would be signed by a key that Entra does not know",
  remedy: "go through publish, sign and retire, with one finished `up` for each",
  allowance: "never",
} as const satisfies Finding;

export function skippedGeneration(generation: unknown): Finding {
  return {
    setting: "encryption.generation",
    effect: `${generation} does not follow the deployed generation, so a key that is still needed would be dropped`,
    remedy: "set it back, or raise it by one at a time, with one finished `up` for each",
    allowance: "never",
  };
}

/** What can destroy data. Not even `rebaseline` accepts it. */
export function droppedEtcdKeys(history: RolloutHistory, wanted: WantedRollout): Finding[] {
  const { type, id } = wanted.etcdKey;
  const [first, ...later] = keysInUse(history).filter((key) => key.type === type || history.deployed);
  if (!first) return [];
  const isKept = (key: Rollout["etcdKey"]): boolean =>
    key.type === type && [id, wanted.backupKey].includes(key.id);
  // HyperShift keeps a vault key that its status names, and that is so once a rotation has finished.
  const isTracked = later.length === 0 && (first.type !== type || type === "existingKey");
  const dropped = isTracked ? undefined : [first, ...later].findLast((key) => !isKept(key));
  if (!dropped) return [];
  if (later.length === 0) return [skippedGeneration(id)];
  const last = later.at(-1) ?? first;
  const earlier = last.type === "existingKey" ? "the keyUrl and previousKeyUrl" : `generation ${last.id}`;
  return [
    {
      setting: keySetting(wanted),
      effect:
        "drops a key that the cluster may be using, because an `up` began a rotation and did not finish",
      remedy: `go back to ${earlier} of that \`up\`, and run \`up\` until it has finished`,
      allowance: "never",
    },
  ];
}

function keysInUse({ deployed, unfinished, live }: RolloutHistory): Rollout["etcdKey"][] {
  const rollouts = [deployed ?? [], live?.hasDeployedKey ? [] : unfinished].flat();
  return [...new Map(rollouts.map(({ etcdKey }) => [`${etcdKey.type} ${etcdKey.id}`, etcdKey])).values()];
}

function keySetting({ etcdKey }: Rollout): string {
  return etcdKey.type === "existingKey" ? "encryption.keyUrl" : "encryption.generation";
}

export function rolloutFindings(history: RolloutHistory, wanted: Rollout): Finding[] {
  const { deployed, unfinished, live } = history;
  const all = [deployed ?? [], unfinished].flat();
  const skipsStage = all.some(({ signingStep }) => Math.abs(signingStep - wanted.signingStep) > 1);
  if (!deployed) return skipsStage ? [SKIPPED_STAGE] : [];
  const running = live?.version ? [live.version] : all.map(({ release }) => toRelease(release).version);
  const lowered = running.flatMap((version) =>
    downgrade("release", version, toRelease(wanted.release).version),
  );
  return [
    ...(skipsStage ? [SKIPPED_STAGE] : []),
    ...lowered.slice(-1),
    ...rotationFindings(history, deployed, wanted),
  ];
}

function rotationFindings(
  { unfinished, live }: RolloutHistory,
  deployed: Rollout,
  wanted: Rollout,
): Finding[] {
  const { type, id } = wanted.etcdKey;
  if (type !== deployed.etcdKey.type || id === deployed.etcdKey.id) return [];
  const { version } = toRelease(wanted.release);
  const isUpgradeUnfinished = !live?.version || live.version !== version;
  const other = [deployed, ...(isUpgradeUnfinished ? unfinished : [])].find(
    ({ release }) => release !== wanted.release,
  );
  const together: Finding | undefined = other && {
    setting: keySetting(wanted),
    effect: `cannot change in the same \`up\` as release, which was deployed as ${other.release}, because the cluster could lose the key to its Secrets`,
    remedy: "set one of them back, and change it after that `up` has finished",
    allowance: "never",
  };
  return [rotationUnsupported(id, version) ?? together ?? []].flat();
}

export function rotationUnsupported(generation: unknown, guest: string | undefined): Finding | undefined {
  if (hasFeature("etcdKeyRotation", { guest })) return undefined;
  return {
    setting: "encryption.generation",
    effect: `etcd key rotation needs a release of ${FEATURES.etcdKeyRotation.guest} or later, not ${guest}`,
    remedy: `set it back to ${Number(generation) - 1}, and upgrade first`,
    allowance: "never",
  };
}

/** Whether only the HostedCluster can tell which release it runs. */
export function needsLiveVersion({ deployed }: RolloutHistory, wanted: Rollout): boolean {
  return (
    deployed !== undefined && deployed.release !== wanted.release && !toRelease(deployed.release).version
  );
}
