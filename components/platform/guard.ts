/** What may not change under a platform's clusters. */
import type { ChangeGuardArgs } from "../guard/change-guard";
import type { AzureContext } from "../azure/context";
import { peek } from "../pulumi/outputs";
import { platformSubscriptionProblems } from "../../model/platform/rules";
import type { PlatformSettings } from "../../model/platform/settings";

export function guardArgs(
  settings: PlatformSettings,
  { subscriptionId }: AzureContext,
  pathOf: (setting: string) => string,
): ChangeGuardArgs {
  const { cloud, location, dns, management } = settings;
  const values = {
    subscriptionId,
    cloud,
    location,
    "dns.baseDomain": dns.baseDomain,
    "dns.resourceGroup": dns.resourceGroup?.toLowerCase(),
    "management.name": management.name,
    // Leaving one way of installing deletes the operator's namespace.
    "management.operator.type": management.operator.type ?? "job",
  };
  const remedy = "or, if no cluster runs on this platform, raise management.rebaseline";
  return {
    fixed: Object.fromEntries(
      Object.entries(values).map(([key, value]) => [key, { path: pathOf(key), value, remedy }]),
    ),
    lateProblems: peek(subscriptionId).then((id) =>
      platformSubscriptionProblems(settings, id).map(({ path, message }) => ({
        path: pathOf(path),
        message,
      })),
    ),
    baseline: management.rebaseline,
  };
}
