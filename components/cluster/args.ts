import type * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import type { WithTopology } from "../../model/cluster/control-plane/settings";
import type { Secrets } from "../identity/oidc-issuer";
import type { PlatformRef } from "../platform/platform";
import { settingsOf } from "../../model/schema/parse";
import type { AzureArgs } from "../azure/context";
import { unlessEmpty } from "../../model/schema/objects";
import { checkedPullSecret } from "../kubernetes/pull-secret";
import { type ClusterLayout, layoutOf } from "../../model/cluster/resolve";
import { clusterProblems } from "../../model/cluster/rules";
import { clusterName, clusterSettings, type ClusterSettings } from "../../model/cluster/settings";

export type ClusterArgs = WithTopology<z.input<typeof clusterSettings>> & {
  readonly platform: PlatformRef;
  readonly pullSecret: pulumi.Input<string>;
  /** The component's own name when omitted. */
  readonly clusterName?: string;
  /** The private keys that `issuer.signingKey.secrets` names, in PEM. */
  readonly secrets?: Secrets;
  /** How errors name a setting of this cluster. */
  readonly settingPath?: (setting: string) => string;
};

export interface CheckedArgs {
  readonly cluster: ClusterSettings;
  readonly layout: ClusterLayout;
  readonly platform: PlatformRef;
  /** The platform's, with the cluster's own location and tags. */
  readonly azure: AzureArgs;
  readonly pullSecret: pulumi.Output<string>;
  readonly secrets: Secrets;
  readonly pathOf: (setting: string) => string;
}

/** Throws with every problem, before the component exists. */
export function checkedArgs(name: string, args: ClusterArgs): CheckedArgs {
  const { platform, pullSecret, clusterName: given = name, secrets = {}, settingPath, ...rest } = args;
  const pathOf = settingPath ?? ((setting) => `Cluster(${name})${setting && "."}${setting}`);
  const { location, tags } = platform.azure;
  const ownName = settingsOf(pathOf("clusterName"), clusterName, given);
  const cluster = settingsOf(pathOf(""), clusterSettings, rest, (own) =>
    clusterProblems(ownName, own, { platform: platform.facts, location, tags, secrets }),
  );
  return {
    cluster,
    layout: layoutOf(ownName, cluster, platform.facts),
    platform,
    azure: {
      ...platform.azure,
      location: cluster.location ?? location,
      tags: unlessEmpty({ ...tags, ...cluster.tags }),
    },
    pullSecret: checkedPullSecret(pathOf("pullSecret"), pullSecret),
    secrets,
    pathOf,
  };
}
