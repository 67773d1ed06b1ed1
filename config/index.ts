import * as pulumi from "@pulumi/pulumi";
import type { ClusterArgs, PlatformArgs, PlatformRef, PlatformStackArgs } from "../components";
import { prechecked } from "../components/pulumi/arguments";
import { refuse, SettingsError } from "../components/pulumi/errors";
import { isConfigSecret } from "../components/pulumi/sdk-internals";
import type { ResolvedPlatform } from "../model/platform/resolve";
import type { PlatformSettings } from "../model/platform/settings";
import { mapValues } from "../model/schema/objects";
import type { Problem } from "../model/schema/problem";
import { unencryptedSecrets } from "../model/schema/secrets";
import { fromJson } from "../model/schema/text";
import { atTheirPlaces, placeOf } from "./profiles";
import { type RawConfig, readStackConfig, type StackSettings } from "./read";
import { clusterConfigPath, type ClusterOnlyStack, configPath, type WholeStack } from "./schema";

export { type RawConfig, readStackConfig, type StackConfig, type StackSettings } from "./read";

/** The running stack's settings, or an error that lists every problem with them. */
export function stackSettings(): StackSettings {
  const raw = pulumi.runtime.allConfig();

  const secretKeys = Object.keys(raw).filter((key) => isConfigSecret(key));
  const {
    settings,
    problems,
    warnings = [],
  } = readStackConfig(raw, process.cwd(), secretKeys, pulumi.getProject());
  refuse([...warnings, ...plainSecrets(raw, secretKeys, settings)]);
  if (!settings) throw new SettingsError(problems);
  return settings;
}

/** Searches every namespace, since the providers' logins are in the same file. `settings` has the text of included files. */
function plainSecrets(raw: RawConfig, secretKeys: readonly string[], settings?: StackSettings): Problem[] {
  const maps = ["tags", "dns", "management", "platform", "clusters", "profiles"] as const;
  const found = Object.entries(raw).flatMap(([key, text]) => {
    if (secretKeys.includes(key)) return [];
    const map = maps.find((name) => configPath(name) === key);
    return map
      ? unencryptedSecrets(
          { [key]: (settings && Reflect.get(settings, map)) ?? fromJson(text) },
          "remove it, since only top-level keys can be secret",
        )
      : unencryptedSecrets({ [key]: text }, "set it again with `pulumi config set --secret`");
  });
  return atTheirPlaces(settings?.written ?? {}, found);
}

function toSecrets({ secrets }: StackSettings): Record<string, pulumi.Output<string>> {
  return mapValues(secrets, (value: string) => pulumi.secret(value));
}

export function platformArgs(settings: StackSettings & WholeStack): PlatformArgs {
  const { subscriptionId, tenantId, resolved } = settings;
  const { pullSecret, kubeconfig } = toSecrets(settings);
  const own = prechecked<PlatformSettings, ResolvedPlatform>(
    resolved?.platform?.settings ?? settings,
    resolved?.platform ?? null,
  );
  return { ...own, subscriptionId, tenantId, pullSecret, kubeconfig, settingPath: configPath };
}

export function platformStackArgs(settings: StackSettings & ClusterOnlyStack): PlatformStackArgs {
  const {
    clusters: _clusters,
    secrets: _secrets,
    resolved: _resolved,
    written: _written,
    platform,
    ...place
  } = settings;
  return { ...place, ...platform, kubeconfig: toSecrets(settings).kubeconfig };
}

export function clusterArgs(settings: StackSettings, platform: PlatformRef): Record<string, ClusterArgs> {
  const secrets = toSecrets(settings);
  const { pullSecret = "" } = secrets;
  const warned = new Set<string>();
  return mapValues(settings.clusters, (cluster, name) => {
    const ownPath = clusterConfigPath(name, cluster);
    const settingPath = (setting: string, isDeployed = false): string =>
      isDeployed ? ownPath(setting) : placeOf(settings.written ?? {}, ownPath(setting));
    // Clusters of one profile have the same warnings.
    const isNew = ({ path, message }: Problem): boolean => {
      const line = `${settingPath(path)}: ${message}`;
      return settingPath(path) === ownPath(path) || (!warned.has(line) && Boolean(warned.add(line)));
    };
    const resolved = settings.resolved?.clusters?.[name];
    // The checks have ruled out a public cluster with `privateLink`, which the type cannot see.
    return {
      ...prechecked(cluster, resolved ? { ...resolved, problems: resolved.problems.filter(isNew) } : null),
      platform,
      pullSecret,
      secrets,
      settingPath,
    } as ClusterArgs;
  });
}
