/** What the guard stores in its ConfigMap. Each entry is JSON, and a format: later releases may only add to it. */
import { z } from "zod";

const texts = z.record(z.string(), z.string());

/** What may be in use as soon as an `up` has started, whether or not it finishes. */
const rollout = z.object({
  /** The release image. */
  release: z.string(),
  /** The step of the signing key's rotation. */
  signingStep: z.number(),
  /** The active etcd key: a generation of a created key, or a hash of an existing key's URL. */
  etcdKey: z.object({ type: z.string(), id: z.union([z.number(), z.string()]) }),
});
export type Rollout = z.output<typeof rollout>;

/** Written before the cluster is touched. */
const started = z.object({
  /** Counts the configs that have passed the guard. */
  attempt: z.number(),
  fingerprint: z.string(),
  /** Those of every attempt since the last one that finished. */
  rollouts: z.array(rollout),
});
export type Started = z.output<typeof started>;

/** One part of a component, such as a pool. It is written once that part has been deployed. */
const snapshot = z.object({
  baseline: z.number(),
  isProtected: z.boolean(),
  allowChanges: z.array(z.string()),
  /** The effective value of each immutable setting. */
  immutable: texts,
  /** The keys of `immutable` whose values no message may show. */
  secrets: z.array(z.string()),
  /** A pool's version. */
  version: z.string().optional(),
  /** A hash of each setting that is set and is not routine. */
  settings: texts,
  /** The child resources that a cluster runs on. */
  resources: z.array(z.string()),
  attempt: z.number().optional(),
  rollout: rollout.optional(),
  /** A hash of the active etcd key, as the HostedCluster's spec names it. */
  specKey: z.string().optional(),
});
export type Snapshot = z.output<typeof snapshot>;

export const STARTED = "started";
/** The part that is the component itself. */
export const MAIN = "deployed";

export interface DeploymentRecord {
  readonly started?: Started;
  readonly parts: Readonly<Record<string, Snapshot>>;
}

/** Undefined if an entry is not one that the guard wrote. */
export function readRecord(data: Readonly<Record<string, string>> = {}): DeploymentRecord | undefined {
  try {
    const { [STARTED]: first, ...parts } = data;
    const entries = Object.entries(parts).map(([part, text]) => [part, snapshot.parse(JSON.parse(text))]);
    return {
      started: first ? started.parse(JSON.parse(first)) : undefined,
      parts: Object.fromEntries(entries),
    };
  } catch {
    return undefined;
  }
}

/** The rollouts that were started and may not have finished. */
export function unfinished({ started: last, parts }: DeploymentRecord): Rollout[] {
  return last && last.attempt !== parts[MAIN]?.attempt ? last.rollouts : [];
}

/** Running one config again leaves the entry as it is, so that a preview shows no change. */
export function nextStart(record: DeploymentRecord, fingerprint: string, wanted: Rollout): Started {
  if (record.started?.fingerprint === fingerprint) return record.started;
  const others = unfinished(record).filter((each) => JSON.stringify(each) !== JSON.stringify(wanted));
  return { attempt: (record.started?.attempt ?? 0) + 1, fingerprint, rollouts: [...others, wanted] };
}

export function hasSameKeys(left: Rollout, right: Rollout): boolean {
  return left.signingStep === right.signingStep && left.etcdKey.id === right.etcdKey.id;
}
