/** The values that derive from a cluster's settings before any resource exists. */
import type { Tags } from "../azure/fields";
import { deriveInfraId } from "../azure/names";
import type { Versions } from "../openshift/versions";
import type { PlatformFacts } from "../platform/facts";
import { known, type Late } from "../schema/pending";
import type { Cloud } from "../upstream/clouds";
import type { OptionalComponent } from "../upstream/identities";
import type { OperatorVersion } from "../upstream/releases";
import { readVersions } from "./control-plane/rules";
import { usesVault } from "./encryption/rules";
import { chooseNames, type ChosenNames } from "./naming/names";
import { type OutboundRule, planOutboundRule } from "./network/rules";
import { peakNodes } from "./pools/sizes";
import type { ClusterSettings } from "./settings";
import { planRequests, type RequestPlan } from "./workloads/request-plan";

/** What a cluster takes from its stack or its program. */
export interface ClusterContext {
  readonly location?: Late<string>;
  readonly tags?: Late<Tags | undefined>;
  /** The signing keys, by name. */
  readonly secrets: Readonly<Record<string, unknown>>;
  /** Where relative paths start. When omitted, it is the working directory. */
  readonly baseDir?: string;
}

export interface PlatformContext extends ClusterContext {
  readonly platform: PlatformFacts;
  readonly cloud: Cloud;
  /** The platform's NAT subnet, when its facts cannot hold it yet. */
  readonly natSubnetId?: Late<string>;
}

/** The part that is known before a platform in another stack has been read. */
export interface ClusterOutline {
  readonly name: string;
  readonly settings: ClusterSettings;
  readonly versions: Versions;
  /** The pools' maximum size plus surge. */
  readonly nodes: number;
  readonly outboundRule?: OutboundRule;
  readonly optionalComponents: readonly OptionalComponent[];
  readonly requests: RequestPlan;
}

export interface ClusterLayout extends ClusterOutline {
  readonly platform: PlatformFacts;
  readonly cloud: Cloud;
  readonly location: Late<string>;
  readonly infraId: string;
  readonly names: ChosenNames;
  readonly domain: string;
  readonly externalDnsDomain?: string;
  readonly natSubnetId?: Late<string>;
  readonly identityGroup: string;
}

export function outlineCluster(
  name: string,
  settings: ClusterSettings,
  context: ClusterContext,
  operator?: OperatorVersion,
): ClusterOutline {
  const nodes = peakNodes(Object.values(settings.nodePools));
  return {
    name,
    settings,
    versions: readVersions(settings, operator),
    nodes,
    outboundRule: planOutboundRule(settings.network.egress, nodes),
    optionalComponents: [
      ...(settings.topology === "Public" ? [] : (["controlPlaneOperator"] as const)),
      ...(usesVault(settings.encryption) ? (["kms"] as const) : []),
    ],
    requests: planRequests(settings.credentialsRequests, context.baseDir),
  };
}

export function layOutCluster(
  name: string,
  settings: ClusterSettings,
  context: PlatformContext,
): ClusterLayout {
  const { platform, cloud, natSubnetId = platform.natSubnetId } = context;
  const { baseDomain } = platform;
  const infraId =
    settings.infraId ??
    deriveInfraId({ name, namespace: settings.namespace, management: platform.name, baseDomain });
  const location = settings.location ?? context.location ?? platform.location;
  const names = chooseNames({ clusterName: name, infraId, location: known(location) }, settings.naming);
  return {
    ...outlineCluster(name, settings, context, platform.operatorVersion),
    platform,
    cloud,
    location,
    infraId,
    names,
    domain: `${name}.${baseDomain}`,
    externalDnsDomain: settings.externalDns ? platform.externalDnsDomain : undefined,
    natSubnetId:
      settings.topology === "Public" ? undefined : (settings.privateLink?.natSubnetId ?? natSubnetId),
    identityGroup: settings.identityResourceGroup ?? names.identityGroup,
  };
}
