import * as pulumi from "@pulumi/pulumi";
import { SettingsError } from "./errors";
import { peek } from "./sdk-internals";

/** Something that others must wait for, and that must outlive them. A literal has nothing to wait for. */
export interface Ready {
  /** The resources to wait for. */
  readonly ready?: readonly pulumi.Resource[];
}

export function readyOf(...refs: readonly (Ready | undefined)[]): pulumi.Resource[] {
  return refs.flatMap((ref) => ref?.ready ?? []);
}

/** A value that waits for `resources` and depends on them, yet is known in a first preview. */
export function after<T extends string>(
  value: pulumi.Input<T>,
  resources: readonly pulumi.Resource[],
): pulumi.Output<T> {
  return pulumi.all(resources.map(({ urn }) => urn)).apply(() => value) as pulumi.Output<T>;
}

/**
 * azure-native forgets a resource's computed outputs while previewing any update of it, even of tags, and
 * whatever uses them then previews as replaced. This reads such an output from Azure in that one case.
 */
export function keptInPreview<T>(
  resource: pulumi.CustomResource,
  output: pulumi.Output<T>,
  lookUp: (id: string) => Promise<T>,
): pulumi.Output<T> {
  if (!pulumi.runtime.isDryRun()) return output;
  return resource.id.apply(async (id) => (await peek(output)) ?? lookUp(id)) as pulumi.Output<T>;
}

/** Checks a value as soon as it is known: at once if it is plain, else before whatever uses the result is written. */
export function checked(
  path: string,
  value: pulumi.Input<string>,
  errorIn: (value: string) => string | undefined,
): pulumi.Output<string> {
  const check = (known: string): string => {
    const message = errorIn(known);
    if (message) throw new SettingsError([{ path, message }]);
    return known;
  };
  return typeof value === "string" ? pulumi.output(check(value)) : pulumi.output(value).apply(check);
}
