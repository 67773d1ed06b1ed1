import { peek } from "../pulumi/sdk-internals";
import * as pulumi from "@pulumi/pulumi";
import { RandomId } from "@pulumi/random/randomId";
import type { ImmutableValue, ImmutableValues } from "../../model/schema/immutable";
import { mapValues } from "../../model/schema/objects";
import { isPending, type Late } from "../../model/schema/pending";
import { type Problem, when } from "../../model/schema/problem";
import { LibraryComponent } from "../pulumi/component";
import { refuse } from "../pulumi/errors";
import { lift } from "../pulumi/inputs";

/** A setting that must not change once it is deployed. */
export interface GuardedSetting extends ImmutableValue {
  readonly path: string;
  /** How to get what the change was meant for. */
  readonly remedy: string;
}

/** Keys are a stored format. */
export type GuardedSettings = Readonly<Record<string, GuardedSetting>>;

/** Names each value as messages do, and gives those without a remedy of their own the usual one. */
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
  /** Where it may go from here. */
  readonly next: readonly number[];
  readonly refusal: string;
}

/** A move from one key to the next, which is checked against the release that the cluster last ran with the old key. */
export interface Rotation {
  readonly path: string;
  /** Stable names. */
  readonly key: string;
  readonly previousKey?: string;
  /** The sequence that counts the keys, if one does. */
  readonly sequence?: string;
  /** The marker that a finished `up` with this key leaves. From then on, the previous key is no concern. */
  readonly finished: string;
  readonly release: string;
  /** Gets undefined when no `up` has recorded a release with the previous key. */
  refusal(deployedRelease: string | undefined): string | undefined;
}

export interface ChangeGuardArgs {
  /** Those of the whole component. */
  readonly immutable: GuardedSettings;
  /** Those of parts that come and go, by a stable key. */
  readonly parts?: Readonly<Record<string, GuardedSettings>>;
  readonly sequences?: Readonly<Record<string, Sequence>>;
  readonly rotation?: Rotation;
  /** Problems that show only once an Output is known. They hold everything back too. */
  readonly lateProblems?: Promise<Problem[]>;
  /** A new number forgets all that was stored. */
  readonly baseline: number;
}

/**
 * Stops a preview or an update that would change what must not change, before anything else is touched.
 * A program cannot read its own state, so each memory is a `RandomId` whose `keepers` ignore changes:
 * its output then tells what the values were when it was created.
 */
export class ChangeGuard extends LibraryComponent {
  /** The records of what was deployed. */
  readonly resources: { readonly records: readonly RandomId[] };
  /**
   * Give it as `dependsOn`. It holds back the resource until the checks pass, and for ever if they fail.
   * Attach no log message to such a resource: Pulumi logs in order, so the refusal would never be printed.
   */
  readonly passed: Promise<pulumi.Resource[]>;
  private readonly prefix: string;
  private readonly sequences: Readonly<Record<string, Sequence>>;
  private readonly rotation?: Rotation;
  private readonly checked: Promise<Problem[]>;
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
    const firstMarkers = Object.entries(markers).map(([key, marker]) => [`first ${key}`, marker.hex]);
    const { memory, changes } = this.compare(
      "fixed-settings",
      args.immutable,
      Object.fromEntries(firstMarkers),
    );

    const findings = [
      args.lateProblems ?? [],
      ...changes,
      ...Object.entries(args.parts ?? {}).flatMap(([key, settings]) => this.compare(key, settings).changes),
      ...Object.entries(this.sequences).map(async ([key, { path, refusal }]) => {
        const marker = markers[key] as RandomId;
        const [stored, permission, id] = await Promise.all([
          peek(memory.keepers),
          peek(marker.keepers),
          peek(marker.hex),
        ]);
        const first = stored?.[`first ${key}`];
        return when(first !== undefined && first !== id && permission?.allowed !== "yes", path, refusal);
      }),
    ];
    this.checked = Promise.all(findings).then(async (found) => {
      const problems = found.flat();
      if (problems.length > 0 || !args.rotation) return problems;
      const { sequence } = args.rotation;
      const marker = sequence === undefined ? undefined : markers[sequence];
      const first = (await peek(memory.keepers))?.[`first ${sequence}`];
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

  /** Allows each sequence's next steps, and the next rotation, once `resources` have taken this one. Resolves when those records are declared. */
  allowNextSteps(resources: pulumi.Resource[]): Promise<void> {
    const { rotation } = this;
    const record = (key: string, keepers: Record<string, string>): unknown =>
      new RandomId(
        `${this.prefix}.${key}`,
        { byteLength: 4, keepers },
        { parent: this, dependsOn: resources },
      );
    const steps = Object.entries(this.sequences).flatMap(([key, { next }]) =>
      next.map((step) => `${key}-step-${step}`),
    );
    const allow = (problems: Problem[]): void => {
      if (problems.length > 0) return;
      // One that the checks have read is registered already.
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
    more: Record<string, pulumi.Input<string>> = {},
  ): { memory: RandomId; changes: Promise<Problem[]>[] } {
    const texts = mapValues(settings, ({ value }) => lift(value, textOf));
    const shared = Object.entries(texts).filter(([key]) => settings[key]?.immutable !== true);
    const memory = this.remember(name, { ...Object.fromEntries(shared), ...more });
    const changes = Object.entries(settings).map(([key, setting]) => {
      const text = texts[key] ?? "";
      return changeSince(
        setting.immutable === true ? this.remember(`${name}.${key}`, { [key]: text }) : memory,
        key,
        text,
        setting,
      );
    });
    return { memory, changes };
  }

  private remember(key: string, keepers: Record<string, pulumi.Input<string>>): RandomId {
    this.remembered.add(key);
    return new RandomId(
      `${this.prefix}.${key}`,
      { byteLength: 4, keepers },
      { parent: this, ignoreChanges: ["keepers"] },
    );
  }
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "unset");
}

async function changeSince(
  memory: RandomId,
  key: string,
  text: Late<string>,
  { path, remedy }: GuardedSetting,
): Promise<Problem[]> {
  const [was, is] = [
    (await peek(memory.keepers))?.[key],
    isPending(text) ? await peek(pulumi.output(text)) : text,
  ];
  if (was === undefined || is === undefined || was === is) return [];
  const isSecret = (await pulumi.isSecret(pulumi.output(text))) || (await pulumi.isSecret(memory.keepers));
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
  return new RandomId(
    `${name}.deletionProtection`,
    { byteLength: 4 },
    { parent, dependsOn: resources, protect: isOn },
  );
}
