import { clusterSettings } from "../../model/cluster/settings";
import { platformSettings } from "../../model/platform/settings";

/** What a program may keep in one object and spread into several components. */
export const SHARED_ARGUMENTS: readonly string[] = [
  ...Object.keys(clusterSettings.shape),
  ...Object.keys(platformSettings.shape),
  ...["subscriptionId", "tenantId", "kubeconfig", "context", "settingPath", "hostedCluster", "cluster"],
  ...["externalDnsDomain", "nodeIdentityId", "optional", "disabledCapabilities", "extraGrants", "existing"],
  ...["grants", "federation", "goesWithGroup", "nodes", "extraSubnets"],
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
