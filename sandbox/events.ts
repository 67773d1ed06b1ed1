/** What a run of the engine did, read from its event log. */
import type { EngineEvent } from "@pulumi/pulumi/automation/events";

export type Change = "create" | "update" | "replace" | "delete";

export interface Step {
  readonly change: Change;
  readonly urn: string;
  readonly type: string;
  readonly name: string;
  /** The top-level inputs that differ. */
  readonly diffs: readonly string[];
}

export interface Diagnostic {
  readonly urn: string;
  readonly message: string;
}

export interface Events {
  /** Those begun, for real resources and providers. Components and the stack itself are left out. */
  readonly steps: readonly Step[];
  readonly changes: Readonly<Record<Change, number>>;
  readonly errors: readonly Diagnostic[];
  readonly warnings: readonly Diagnostic[];
}

const CHANGES: readonly Change[] = ["create", "update", "replace", "delete"];
/** Said of every stand-in, and of every failure. */
const NOISE =
  /^using \S+ from \$PATH|^resource plugin .* but has ;|^(preview|update|refresh) (failed|canceled)$/;

/** An update that its preview has stopped has taken no steps. */
export function readEvents(log: string, isPreview: boolean): Events {
  // An engine that was killed may leave half a line.
  const events = log
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line) as EngineEvent);
  const steps = events
    .filter(({ resourcePreEvent }) => isPreview || !resourcePreEvent?.planning)
    .flatMap(stepOf);
  const counts = CHANGES.map((change) => [change, steps.filter((step) => step.change === change).length]);
  return {
    steps,
    changes: Object.fromEntries(counts),
    errors: diagnostics(events, "error"),
    warnings: diagnostics(events, "warning"),
  };
}

function stepOf({ resourcePreEvent }: EngineEvent): Step[] {
  if (!resourcePreEvent) return [];
  const { op, urn, type, diffs, old, new: next } = resourcePreEvent.metadata;
  // A vault's key comes into the stack by import, and its preview shows a create.
  const change = op === "import" ? "create" : CHANGES.find((name) => name === op);
  if (!change || !(next ?? old)?.custom || urn.includes(`::${type}::default`)) return [];
  return [{ change, urn, type, name: urn.split("::").slice(3).join("::"), diffs: diffs ?? [] }];
}

function diagnostics(events: readonly EngineEvent[], severity: "error" | "warning"): Diagnostic[] {
  return events
    .flatMap(({ diagnosticEvent }) => (diagnosticEvent?.severity === severity ? diagnosticEvent : []))
    .map(({ urn = "", message }) => ({
      urn,
      message: message.replace(/^1 error occurred:\s+\* /, "").trim(),
    }))
    .filter(({ message }) => message && !NOISE.test(message));
}
