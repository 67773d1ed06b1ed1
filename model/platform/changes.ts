/** Which changes of a deployed platform are routine. The guard judges every other change by what it takes away. */
import { type WatchedSettings, watchedSettings } from "../guard/settings";
import { DEFAULT_NAMESPACE } from "../upstream/hypershift";
import { platformSettings, type PlatformSettings } from "./settings";

const ROUTINE_SETTINGS = [
  "tags",
  ...[
    "management.diagnostics",
    "management.etcdBackup.networkRules",
    "management.backup.storage.networkRules",
  ],
  // It has rules of its own.
  "management.naming",
  ...["operator.image", "operator.version", "clientSecrets", "externalDns.image", "deletionProtection"].map(
    (key) => `management.${key}`,
  ),
];

/** The installer's Job and the client secrets, which an upgrade or a rotation replaces, and diagnostics. */
export const ROUTINE_PLATFORM_RESOURCES = [/^(ChangeGuard|Job|ApplicationPassword|DiagnosticSetting)\b/];

export function watchedPlatformSettings(settings: PlatformSettings): WatchedSettings {
  // A stack file and a program of one's own must give the same record, whether or not they state the default.
  const namespaces = (settings.management.namespaces ?? [DEFAULT_NAMESPACE]).toSorted();
  const stated = { ...settings, management: { ...settings.management, namespaces } };
  const { values, effects } = watchedSettings(platformSettings, stated, ROUTINE_SETTINGS);
  const context = "management.context";
  return {
    // Never undefined, so that a context that is stated for the first time counts as a change too.
    values: { ...values, [context]: [values[context]] },
    effects: { ...effects, [context]: "this change can move the platform to another management cluster" },
  };
}
