import { allowTeardown, asWarnings, type Problem } from "../schema/problem";
import {
  type ClusterContext,
  type ClusterLayout,
  layOutCluster,
  outlineCluster,
  type PlatformContext,
} from "./layout";
import { platformFitProblems } from "./platform-rules";
import { clusterProblems } from "./rules";
import type { ClusterSettings } from "./settings";
import { clusterWarnings } from "./warnings";

export interface ResolvedCluster extends ClusterLayout {
  /** It includes warnings. */
  readonly problems: readonly Problem[];
}

/** Derives every value from a cluster's settings, and checks them. The components only build what it returns. */
export function resolveCluster(
  name: string,
  settings: ClusterSettings,
  context: PlatformContext,
): ResolvedCluster {
  const layout = layOutCluster(name, settings, context);
  const problems = [
    ...clusterProblems(layout, context),
    ...platformFitProblems(layout),
    ...asWarnings(clusterWarnings(layout)),
  ];
  return { ...layout, problems: allowTeardown(problems, settings.deletionProtection) };
}

/** What can be checked before a platform in another stack has been read. */
export function checkWithoutPlatform(
  name: string,
  settings: ClusterSettings,
  context: ClusterContext,
): Problem[] {
  const problems = clusterProblems(outlineCluster(name, settings, context), context);
  return allowTeardown(problems, settings.deletionProtection);
}
