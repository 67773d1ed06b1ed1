/** From a stack's settings to the components' args. */
import * as pulumi from "@pulumi/pulumi";
import type { ClusterArgs, PlatformArgs, PlatformRef, PlatformStackArgs } from "../components";
import { mapValues } from "../model/schema/objects";
import { clusterConfigPath, configPath } from "./paths";
import { managementOf, type StackSettings } from "./read";
import type { ClusterOnlyStack, WholeStack } from "./schema";

function secretsOf({ secrets }: StackSettings): Record<string, pulumi.Output<string>> {
  return mapValues(secrets, (value: string) => pulumi.secret(value));
}

export function platformArgs(settings: StackSettings & WholeStack): PlatformArgs {
  const { clusters: _clusters, secrets: _secrets, ...place } = settings;
  const { pullSecret, kubeconfig } = secretsOf(settings);
  return {
    ...place,
    pullSecret,
    kubeconfig,
    management: managementOf(settings),
    settingPath: configPath,
  };
}

export function platformStackArgs(settings: StackSettings & ClusterOnlyStack): PlatformStackArgs {
  const { clusters: _clusters, secrets: _secrets, platform, ...place } = settings;
  return { ...place, ...platform, kubeconfig: secretsOf(settings).kubeconfig };
}

export function clusterArgs(settings: StackSettings, platform: PlatformRef): Record<string, ClusterArgs> {
  const secrets = secretsOf(settings);
  const { pullSecret = "" } = secrets;
  return mapValues(settings.clusters, (cluster, name) => {
    // The checks have ruled out a public cluster with `privateLink`, which the type cannot see.
    return {
      ...cluster,
      platform,
      pullSecret,
      secrets,
      settingPath: clusterConfigPath(name, cluster),
    } as ClusterArgs;
  });
}
