import * as pulumi from "@pulumi/pulumi";
import { peek } from "../pulumi/sdk-internals";

export interface NameClaim {
  /** Give it as `dependsOn`. It blocks the resource until the pull secret is in this stack's state. */
  readonly owned: Promise<pulumi.Resource[]>;
  claim(pullSecret: pulumi.CustomResource): void;
}

/**
 * Stops an `up` over a cluster that exists but is not in the state, before it generates a key or writes to Azure.
 * A program cannot ask whether an object exists, but every cluster has a pull secret, whose create then fails.
 */
export function nameClaim(): NameClaim {
  let claim: NameClaim["claim"] = () => undefined;
  const owned = new Promise<pulumi.CustomResource>((resolve) => (claim = resolve)).then(async (secret) => {
    if (pulumi.runtime.isDryRun() || (await peek(secret.id)) !== undefined) return [];
    // With `--continue-on-error`, the engine skips only what depends on the failed resource.
    return [secret];
  });
  return { owned, claim };
}
