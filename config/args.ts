/** From a stack's settings to the components' args. */
import * as pulumi from "@pulumi/pulumi";
import type { ClusterArgs, PlatformArgs, PlatformRef, PlatformStackArgs } from "../components";
import { prechecked } from "../components/pulumi/arguments";
import type { ResolvedPlatform } from "../model/platform/resolve";
import type { PlatformSettings } from "../model/platform/settings";
import { mapValues } from "../model/schema/objects";
import { clusterConfigPath, configPath } from "./paths";
import type { StackSettings } from "./read";
import type { ClusterOnlyStack, WholeStack } from "./schema";

function secretsOf({ secrets }: StackSettings): Record<string, pulumi.Output<string>> {
  return mapValues(secrets, (value: string) => pulumi.secret(value));
}

export function platformArgs(settings: StackSettings & WholeStack): PlatformArgs {
  const { subscriptionId, tenantId, resolved } = settings;
  const { pullSecret, kubeconfig } = secretsOf(settings);
  const own = prechecked<PlatformSettings, ResolvedPlatform>(
    resolved?.platform?.settings ?? settings,
    resolved?.platform ?? null,
  );
  return { ...own, subscriptionId, tenantId, pullSecret, kubeconfig, settingPath: configPath };
}

export function platformStackArgs(settings: StackSettings & ClusterOnlyStack): PlatformStackArgs {
  const { clusters: _clusters, secrets: _secrets, resolved: _resolved, platform, ...place } = settings;
  return { ...place, ...platform, kubeconfig: secretsOf(settings).kubeconfig };
}

export function clusterArgs(settings: StackSettings, platform: PlatformRef): Record<string, ClusterArgs> {
  const secrets = secretsOf(settings);
  const { pullSecret = "" } = secrets;
  return mapValues(settings.clusters, (cluster, name) => {
    // The checks have ruled out a public cluster with `privateLink`, which the type cannot see.
    return {
      ...prechecked(cluster, settings.resolved?.clusters?.[name] ?? null),
      platform,
      pullSecret,
      secrets,
      settingPath: clusterConfigPath(name, cluster),
    } as ClusterArgs;
  });
}
