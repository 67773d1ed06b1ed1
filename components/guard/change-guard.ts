import * as pulumi from "@pulumi/pulumi";
import { RandomId } from "@pulumi/random/randomId";
import type { Accepts, ImmutableValue, ImmutableValues } from "../../model/schema/immutable";
import { mapValues } from "../../model/schema/objects";
import { isPending, type Late } from "../../model/schema/pending";
import { type Problem, when } from "../../model/schema/problem";
import { LibraryComponent } from "../pulumi/component";
import { refuse } from "../pulumi/errors";
import { lift } from "../pulumi/inputs";
import { peek } from "../pulumi/sdk-internals";

type Keepers = Record<string, pulumi.Input<string>>;

/** A setting that must not change once it is deployed. */
export interface GuardedSetting extends ImmutableValue {
  readonly path: string;
  /** What the user can do in place of the change. */
  readonly remedy: string;
}

/** The keys are stored in the state, so they must not change. */
export type GuardedSettings = Readonly<Record<string, GuardedSetting>>;

/** Adds each setting's path for messages, and `usualRemedy` where the setting declares no remedy. */
export function guarded(
  values: ImmutableValues,
  pathOf: (key: string) => string,
  usualRemedy: string,
): GuardedSettings {
  return mapValues(values, (value, key) => ({
    ...value,
    path: pathOf(key),
    remedy: value.remedy ?? usualRemedy,
  }));
}

/** A setting that may change by one step in each `up`. */
export interface Sequence {
  readonly path: string;
  readonly step: number;
  /** The steps that the next `up` may take. */
  readonly next: readonly number[];
  readonly refusal: string;
}

/** A key rotation. It is checked against the release that the cluster last ran with the old key. */
export interface Rotation {
  readonly path: string;
  /** The key's name in the guard's records, which must not change. */
  readonly key: string;
  readonly previousKey?: string;
  /** The sequence that counts the keys, if one does. */
  readonly sequence?: string;
  /** The marker that a successful `up` with this key leaves. Once it exists, the rotation is not checked again. */
  readonly finished: string;
  readonly release: string;
  /** Gets undefined when no `up` has recorded a release with the previous key. */
  refusal(deployedRelease: string | undefined): string | undefined;
}

export interface ChangeGuardArgs {
  /** The immutable settings of the whole component. */
  readonly immutable: GuardedSettings;
  /** The immutable settings of parts that can be added and removed, by a stable key. */
  readonly parts?: Readonly<Record<string, GuardedSettings>>;
  readonly sequences?: Readonly<Record<string, Sequence>>;
  readonly rotation?: Rotation;
  /** Problems that show only once an Output is known. They block every resource too. */
  readonly lateProblems?: Promise<Problem[]>;
  /** A new number discards the stored records. */
  readonly baseline: number;
}

/**
 * Stops a preview or an update that would change what must not change, before anything else is touched.
 * A program cannot read its own state, so each record is a `RandomId` whose `keepers` ignore changes:
 * its output then tells what the values were when it was created.
 */
export class ChangeGuard extends LibraryComponent {
  /** The records of what was deployed. */
  readonly resources: { readonly records: readonly RandomId[] };
  /**
   * Give it as `dependsOn`. It blocks the resource until the checks pass, and permanently if they fail.
   * Attach no log message to such a resource: Pulumi logs in order, so the refusal would never be printed.
   */
  readonly passed: Promise<pulumi.Resource[]>;
  private readonly prefix: string;
  private readonly sequences: Readonly<Record<string, Sequence>>;
  private readonly rotation?: Rotation;
  private readonly checked: Promise<Problem[]>;
  private readonly compared = new Map<string, RandomId>();
  private readonly remembered = new Set<string>();

  constructor(name: string, args: ChangeGuardArgs, opts?: pulumi.ComponentResourceOptions) {
    super("ChangeGuard", name, opts);
    const origin = new Error();
    this.prefix = args.baseline === 0 ? name : `${name}.baseline-${args.baseline}`;
    this.sequences = args.sequences ?? {};
    this.rotation = args.rotation;

    // An earlier `up` created the marker of a step that may be taken. The first step needs no marker from an earlier update.
    const markers = mapValues(this.sequences, ({ step }, key) =>
      this.remember(`${key}-step-${step}`, { allowed: "no" }),
    );
    const firstMarkers = Object.fromEntries(
      Object.entries(markers).map(([key, { hex }]) => [`first ${key}`, hex]),
    );
    const { stored, changes } = this.compare("fixed-settings", args.immutable, firstMarkers);

    const findings = [
      args.lateProblems ?? [],
      ...changes,
      ...Object.entries(args.parts ?? {}).flatMap(([key, settings]) => this.compare(key, settings).changes),
      ...Object.entries(this.sequences).map(async ([key, { path, refusal }]) => {
        const marker = markers[key] as RandomId;
        const [permission, id] = [await peek(marker.keepers), await peek(marker.hex)];
        const first = (await peek(stored.keepers))?.[`first ${key}`];
        return when(first !== undefined && first !== id && permission?.allowed !== "yes", path, refusal);
      }),
    ];
    this.checked = Promise.all(findings).then(async (found) => {
      const problems = found.flat();
      if (problems.length > 0 || !args.rotation) return problems;
      const { sequence } = args.rotation;
      const marker = sequence === undefined ? undefined : markers[sequence];
      const first = (await peek(stored.keepers))?.[`first ${sequence}`];
      // A cluster that is still at its first step has had no other key.
      if (marker && (first === undefined || first === (await peek(marker.hex)))) return [];
      return this.rotationProblems(args.rotation);
    });
    this.passed = this.checked.then((problems) => {
      refuse(problems, origin);
      return [];
    });
    this.resources = { records: this.children(RandomId) };
    this.finish({});
  }

  /** The stored text of an immutable setting, of the whole component or of a part. */
  async deployed(key: string, part = "fixed-settings"): Promise<string | undefined> {
    const record = this.compared.get(part);
    return record && (await peek(record.keepers))?.[key];
  }

  /** Allows each sequence's next steps, and the next rotation, once `resources` have taken this one. Resolves when those records are declared. */
  allowNextSteps(resources: pulumi.Resource[]): Promise<void> {
    const { rotation } = this;
    const record = (key: string, keepers: Keepers): unknown =>
      this.record(key, keepers, { dependsOn: resources });
    const steps = Object.entries(this.sequences).flatMap(([key, { next }]) =>
      next.map((step) => `${key}-step-${step}`),
    );
    const allow = (problems: Problem[]): void => {
      if (problems.length > 0) return;
      // A record that the checks have read is already registered.
      for (const key of new Set([...steps, ...(rotation ? [rotation.finished] : [])]))
        if (!this.remembered.has(key)) record(key, { allowed: "yes" });
      if (rotation) record(`${rotation.key}-release`, { release: rotation.release });
    };
    // `passed` reports a failure.
    return this.checked.then(allow, () => undefined);
  }

  private async rotationProblems(rotation: Rotation): Promise<Problem[]> {
    if (!rotation.previousKey) return [];
    const before = await peek(this.remember(`${rotation.previousKey}-release`, { release: "" }).keepers);
    const refusal = rotation.refusal(before?.release || undefined);
    if (!refusal) return [];
    const permission = await peek(this.remember(rotation.finished, { allowed: "no" }).keepers);
    return when(permission?.allowed !== "yes", rotation.path, refusal);
  }

  /** A stored record never gains a keeper, so a setting that became immutable later is recorded on its own. */
  private compare(
    name: string,
    settings: GuardedSettings,
    more: Keepers = {},
  ): { stored: RandomId; changes: Promise<Problem[]>[] } {
    const texts = mapValues(settings, ({ value }) => lift(value, toText));
    const shared = Object.entries(texts).filter(([key]) => settings[key]?.immutable !== true);
    const stored = this.remember(name, { ...Object.fromEntries(shared), ...more });
    this.compared.set(name, stored);
    const changes = Object.entries(settings).map(([key, setting]) => {
      const text = texts[key] ?? "";
      const record = setting.immutable === true ? this.remember(`${name}.${key}`, { [key]: text }) : stored;
      return changeSince(record, key, text, setting);
    });
    return { stored, changes };
  }

  private remember(key: string, keepers: Keepers): RandomId {
    this.remembered.add(key);
    return this.record(key, keepers, { ignoreChanges: ["keepers"] });
  }

  private record(key: string, keepers: Keepers, opts: pulumi.CustomResourceOptions): RandomId {
    return new RandomId(`${this.prefix}.${key}`, { byteLength: 4, keepers }, { parent: this, ...opts });
  }
}

function toText(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "unset");
}

async function changeSince(
  stored: RandomId,
  key: string,
  text: Late<string>,
  { path, remedy, accepts }: GuardedSetting,
): Promise<Problem[]> {
  const was = (await peek(stored.keepers))?.[key];
  const is = isPending(text) ? await peek(pulumi.output(text)) : text;
  if (was === undefined || is === undefined || was === is) return [];
  // A preview that does not know what `accepts` depends on leaves the decision to the update.
  if (accepts && ((await peek(pulumi.output(accepts))) as Accepts | undefined)?.(was, is) !== false)
    return [];
  const isSecret = (await pulumi.isSecret(pulumi.output(text))) || (await pulumi.isSecret(stored.keepers));
  const change = isSecret
    ? "cannot change once it is deployed"
    : `was deployed as ${was} and cannot change to ${is}`;
  return [{ path, message: `${change}; set it back, ${remedy}` }];
}

/** Depends on all of `resources`, so a destroy that skips its preview stops here, before it has deleted any. */
export function deletionLock(
  name: string,
  resources: pulumi.Input<pulumi.Resource[]>,
  isOn: boolean,
  parent: pulumi.Resource,
): RandomId {
  const opts = { parent, dependsOn: resources, protect: isOn };
  return new RandomId(`${name}.deletionProtection`, { byteLength: 4 }, opts);
}
