import { z } from "zod";
import { clusterSettings } from "../../model/cluster/settings";

/** What a program may keep in one object and spread into several components. */
export const SHARED_ARGUMENTS: readonly string[] = [
  ...Object.keys(clusterSettings.shape),
  ...[
    "azure",
    "clusterName",
    "clusterDomain",
    "pullSecret",
    "secrets",
    "scopes",
    "guest",
    "operator",
    "platform",
    "publicZone",
    "etcdKey",
  ],
];

/** For a component whose arguments are all references. */
export const NO_SETTINGS = z.strictObject({});
