import { peek } from "../pulumi/sdk-internals";
/** What may not change under a platform's clusters. */
import * as pulumi from "@pulumi/pulumi";
import { immutablePlatformValues } from "../../model/platform/resolve";
import { platformIds, platformSubscriptionProblems } from "../../model/platform/rules";
import type { PlatformSettings } from "../../model/platform/settings";
import type { AzureContext } from "../azure/context";
import { type ChangeGuardArgs, guarded } from "../guard/change-guard";

export function guardArgs(
  settings: PlatformSettings,
  { subscriptionId }: AzureContext,
  pathOf: (setting: string) => string,
): ChangeGuardArgs {
  const remedy = "or, if no cluster runs on this platform, raise management.rebaseline";
  const ids = pulumi.output(platformIds(settings));
  return {
    immutable: guarded(immutablePlatformValues(settings, subscriptionId), pathOf, remedy),
    lateProblems: Promise.all([peek(ids), peek(subscriptionId)]).then(([known, id]) =>
      platformSubscriptionProblems(known ?? platformIds(settings), id).map(({ path, message }) => ({
        path: pathOf(path),
        message,
      })),
    ),
    baseline: settings.management.rebaseline,
  };
}
