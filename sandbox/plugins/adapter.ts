/** What a stand-in provider plugin implements. The gRPC server deals with marshalling and secrets. */
import type { Properties } from "../../testing/values";

// Adapters see plain JSON with secrets unwrapped, assets as their wire objects, and `UNKNOWN` for unknown values.
export { type Properties, UNKNOWN } from "../../testing/values";

export interface Target {
  readonly urn: string;
  readonly type: string;
  readonly name: string;
}

export interface Stored extends Target {
  readonly id: string;
  readonly inputs: Properties;
  readonly outputs: Properties;
}

export interface Difference {
  /** Top-level inputs that differ; none means no change. */
  readonly changed: readonly string[];
  /** Those of them that the real provider replaces for. */
  readonly replaces: readonly string[];
  readonly deleteBeforeReplace: boolean;
}

export interface Write {
  readonly preview: boolean;
  /** The resource's custom timeout for this operation, or 0. */
  readonly timeoutSeconds: number;
  readonly ignoreChanges?: readonly string[];
}

/** The resource exists but is not ready. The engine keeps it in state, and updates it next time. */
export class PartialFailure extends Error {
  constructor(
    message: string,
    readonly id: string,
    readonly outputs: Properties,
  ) {
    super(message);
  }
}

export interface Adapter {
  /** Output names that the real provider keeps secret whatever the inputs were. */
  secretOutputs?(type: string): readonly string[];
  /** Fills in defaults and automatic names; throws where the real provider's Check fails. */
  check?(target: Target, inputs: Properties, oldInputs: Properties): Properties;
  diff(
    stored: Stored,
    inputs: Properties,
    ignoreChanges?: readonly string[],
  ): Difference | Promise<Difference>;
  create(target: Target, inputs: Properties, write: Write): Promise<{ id: string; outputs: Properties }>;
  /** Undefined when the resource is gone. */
  read(stored: Stored): Promise<{ inputs: Properties; outputs: Properties } | undefined>;
  update(stored: Stored, inputs: Properties, write: Write): Promise<Properties>;
  delete(stored: Stored, write: Write): Promise<void>;
  invoke?(token: string, args: Properties): Promise<Properties>;
  /** The engine calls this on the first Ctrl-C. Without it, the writes under way finish. */
  cancel?(): void;
}

/** Builds an adapter from the provider's configuration, as `Configure` receives it. */
export interface AdapterFactory {
  (configuration: Properties): Adapter;
  /** Only for a provider that a change of configuration can replace, and all its resources with it. */
  diffConfig?(olds: Properties, news: Properties): Difference;
}
