import * as pulumi from "@pulumi/pulumi";
import { SettingsError } from "../components/pulumi/errors";
import { isConfigSecret } from "../components/pulumi/sdk-internals";
import { readStackConfig, type StackSettings } from "./read";

export { clusterArgs, platformArgs, platformStackArgs } from "./args";
export { type RawConfig, readStackConfig, type StackConfig, type StackSettings } from "./read";

/** The running stack's settings, or an error that lists every problem with them. */
export function stackSettings(): StackSettings {
  const raw = pulumi.runtime.allConfig();

  const secretKeys = Object.keys(raw).filter((key) => isConfigSecret(key));
  const { settings, problems } = readStackConfig(raw, process.cwd(), secretKeys);
  if (!settings) throw new SettingsError(problems);
  return settings;
}
