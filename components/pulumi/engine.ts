import * as pulumi from "@pulumi/pulumi";

/** False under mocks, where nothing that the program names exists. */
export function hasRealEngine(): boolean {
  return pulumi.runtime.getEngine() !== undefined;
}

/** Whether this run changes real resources, as neither a preview nor a run under mocks does. */
export function isRealUpdate(): boolean {
  return hasRealEngine() && !pulumi.runtime.isDryRun();
}
