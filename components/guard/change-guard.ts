import * as pulumi from "@pulumi/pulumi";
import { RandomId } from "@pulumi/random/randomId";
import { type Problem, when } from "../../model/schema/problem";
import { refuse } from "../pulumi/errors";
import { mapValues } from "../../model/schema/objects";
import { peek } from "../pulumi/outputs";

/** A setting that must not change once it is deployed. */
export interface FixedSetting {
  readonly path: string;
  /** Stored in plain text. */
  readonly value: unknown;
  /** How to get what the change was meant for. */
  readonly remedy: string;
}

/** Keys are a stored format. One that is added later goes unchecked in existing stacks. */
export type FixedSettings = Readonly<Record<string, FixedSetting>>;

/** A setting that may change by one step in each `up`. */
export interface Sequence {
  readonly path: string;
  readonly step: number;
  /** Where it may go from here. */
  readonly next: readonly number[];
  readonly refusal: string;
}

/** A move from one key to the next, which is judged by the release that the cluster last ran with the old key. */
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
  /** Those of the whole. */
  readonly fixed: FixedSettings;
  /** Those of parts that come and go, by a stable key. */
  readonly parts?: Readonly<Record<string, FixedSettings>>;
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
export class ChangeGuard extends pulumi.ComponentResource {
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
    super("hypershift-azure:index:ChangeGuard", name, {}, opts);
    this.prefix = args.baseline === 0 ? name : `${name}.baseline-${args.baseline}`;
    this.sequences = args.sequences ?? {};
    this.rotation = args.rotation;

    // An earlier `up` created the marker of a step that may be taken. Only the very first one needs no such leave.
    const markers = mapValues(this.sequences, ({ step }, key) =>
      this.remember(`${key}-step-${step}`, { allowed: "no" }),
    );
    const firstMarkers = Object.entries(markers).map(([key, marker]) => [`first ${key}`, marker.hex]);
    const memory = this.remember("fixed-settings", {
      ...textsOf(args.fixed),
      ...Object.fromEntries(firstMarkers),
    });

    const findings = [
      args.lateProblems ?? [],
      changesSince(memory, args.fixed),
      ...Object.entries(args.parts ?? {}).map(([key, fixed]) =>
        changesSince(this.remember(key, textsOf(fixed)), fixed),
      ),
      ...Object.entries(this.sequences).map(async ([key, { path, refusal }]) => {
        const marker = markers[key] as RandomId;
        const [stored, leave, id] = await Promise.all([
          peek(memory.keepers),
          peek(marker.keepers),
          peek(marker.hex),
        ]);
        const first = stored?.[`first ${key}`];
        return when(first !== undefined && first !== id && leave?.allowed !== "yes", path, refusal);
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
      refuse(problems);
      return [];
    });
    this.registerOutputs();
  }

  /** Allows each sequence's next steps, and the next rotation, once `resources` have taken this one. */
  allowNextSteps(resources: pulumi.Resource[]): void {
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
    this.checked.then(allow, () => undefined);
  }

  private async rotationProblems(rotation: Rotation): Promise<Problem[]> {
    if (!rotation.previousKey) return [];
    const before = await peek(this.remember(`${rotation.previousKey}-release`, { release: "" }).keepers);
    const refusal = rotation.refusal(before?.release || undefined);
    if (!refusal) return [];
    const leave = await peek(this.remember(rotation.finished, { allowed: "no" }).keepers);
    return when(leave?.allowed !== "yes", rotation.path, refusal);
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

function textsOf(fixed: FixedSettings): Record<string, pulumi.Output<string>> {
  return mapValues(fixed, ({ value }) =>
    pulumi
      .output(value as pulumi.Input<string | object | undefined>)
      .apply((known) => (typeof known === "string" ? known : (JSON.stringify(known) ?? "unset"))),
  );
}

async function changesSince(memory: RandomId, fixed: FixedSettings): Promise<Problem[]> {
  const stored = (await peek(memory.keepers)) ?? {};
  const texts = await peek(pulumi.all(textsOf(fixed)));
  return Object.entries(fixed).flatMap(([key, { path, remedy }]) => {
    const [was, is] = [stored[key], texts?.[key]];
    const message = `was deployed as ${was} and cannot change to ${is}; set it back, ${remedy}`;
    return when(was !== undefined && is !== undefined && was !== is, path, message);
  });
}

/** Depends on all of `resources`, so a destroy that skips its preview stops here, before it has deleted any. */
export function deletionLock(
  name: string,
  resources: pulumi.Resource[],
  isOn: boolean,
  parent: pulumi.Resource,
): void {
  new RandomId(
    `${name}.deletionProtection`,
    { byteLength: 4 },
    { parent, dependsOn: resources, protect: isOn },
  );
}
