/** Specs that admission accepts and that never come up. Each was seen with upstream's own operators. */
import { parseAllDocuments } from "yaml";
import { type Client, reference } from "../cluster/client";
import { CONFIG_MAP } from "../cluster/kinds";
import type { HostedCluster, NodePool } from "./objects";
import { isBefore, versionOf } from "./release";

/** Source: defaultAndValidateConfigManifest in hypershift-operator/controllers/nodepool/config.go. */
const CONFIG_KIND =
  /^(MachineConfig|KubeletConfig|ContainerRuntimeConfig|ImageContentSourcePolicy|ImageDigestMirrorSet|ClusterImagePolicy)$/;

function hasApiHost({ spec }: HostedCluster): boolean {
  const api = spec.services.find(({ service }) => service === "APIServer");
  return Boolean(api?.servicePublishingStrategy.route?.hostname);
}

/** Fixed for 5.0 by 30d61dfa07. */
export function controlPlaneDeadEnd(cluster: HostedCluster): string | undefined {
  const { platform, release } = cluster.spec;
  const isBroken = platform.azure.topology === "Private" && isBefore(versionOf(release.image), "5.0.0");
  return isBroken && !hasApiHost(cluster) ? "the API server's Route has no host" : undefined;
}

export function poolDeadEnd(cluster?: HostedCluster): string | undefined {
  const isBroken = cluster?.spec.platform.azure.topology === "PublicAndPrivate" && !hasApiHost(cluster);
  return isBroken ? "its nodes dial port 6443 of the private router, which has only 443" : undefined;
}

export async function configDeadEnd(client: Client, pool: NodePool): Promise<string | undefined> {
  for (const { name } of pool.spec.config ?? []) {
    const map = await client.get(reference(CONFIG_MAP, name, pool.metadata.namespace));
    const kinds = parseAllDocuments(map?.data?.config ?? "").flatMap(
      (document) => document.toJS()?.kind ?? [],
    );
    const unsupported = kinds.find((kind) => !CONFIG_KIND.test(kind));
    if (unsupported) return `configmap "${name}" failed validation: unsupported config type: ${unsupported}`;
  }
  return undefined;
}
