/** Every use that `pulumi up` makes of what the Pulumi SDK does not declare as public. */
import * as pulumi from "@pulumi/pulumi";
import { ConstructRequest } from "@pulumi/pulumi/proto/provider_pb";

function internal<T>(holder: object, name: string): T {
  const found: unknown = name in holder ? Reflect.get(holder, name) : undefined;
  if (found !== undefined) return found as T;
  throw new pulumi.RunError(
    `pulumi-hypershift-azure needs ${name}, which this version of @pulumi/pulumi lacks. Upgrade pulumi-hypershift-azure, or go back to the version of @pulumi/pulumi that you had.`,
  );
}

/** The value, or undefined where a preview does not know it. `apply` cannot tell: it just does not run. */
export async function peek<T>(output: pulumi.Output<T>): Promise<T | undefined> {
  const isKnown = await internal<Promise<boolean>>(output, "isKnown");
  return isKnown ? internal<() => Promise<T>>(output, "promise")() : undefined;
}

/** Stands for a value that a preview does not know yet. */
export function unknownValue(): string {
  return internal(pulumi.runtime, "unknownValue");
}

export function isConfigSecret(key: string): boolean {
  return internal<(key: string) => boolean>(pulumi.runtime, "isConfigSecret")(key);
}

/** The transformations that the SDK is applying to a resource under construction. It also applies one that is appended meanwhile. */
export function transformationsOf(resource: pulumi.Resource): pulumi.ResourceTransformation[] {
  return internal(resource, "__transformations");
}

export function packageOf(provider: pulumi.ProviderResource): string {
  return internal<() => string>(provider, "getPackage").call(provider);
}

export function dependenciesOf(output: pulumi.Output<unknown>): Promise<Set<pulumi.Resource>> {
  return internal<() => Promise<Set<pulumi.Resource>>>(output, "allResources")();
}

/**
 * A provider's server searches an input that has dependencies for Outputs, and throws if it meets a null first, such as
 * Python's `None`. It ignores the dependencies of an input that has Outputs, so they are removed before it searches.
 */
export function acceptNullsBesideOutputs(): void {
  const outputSignature = internal<string>(pulumi.runtime, "specialOutputValueSig");
  const { getInputdependenciesMap } = ConstructRequest.prototype;
  ConstructRequest.prototype.getInputdependenciesMap = function (this: ConstructRequest) {
    const dependencies = getInputdependenciesMap.call(this);
    for (const [key, value] of Object.entries(this.getInputs()?.toJavaScript() ?? {}))
      if (JSON.stringify(value).includes(outputSignature)) dependencies.del(key);
    return dependencies;
  };
}
