import { SNAT_PORTS_PER_ADDRESS } from "../upstream/azure";
import type { NodePoolSpec } from "../upstream/specs";

/** How many nodes an outbound rule can give their ports. Azure refuses to join one more to its pool. */
export function nodesServed(addresses: number, portsPerNode: number): number {
  return addresses * Math.floor(SNAT_PORTS_PER_ADDRESS / portsPerNode);
}

export function addressesNeeded(nodes: number, portsPerNode: number): number {
  return Math.max(1, Math.ceil(nodes / nodesServed(1, portsPerNode)));
}

/** A pool's size at the height of a rolling update. `maxSurge` is a count or a percentage. */
export function withSurge(nodes: number, maxSurge: number | string): number {
  return nodes + (typeof maxSurge === "number" ? maxSurge : Math.ceil((nodes * parseInt(maxSurge)) / 100));
}

/** The peak size of a NodePool's `spec`, with the CRD's defaults. Only a rolling replacement adds nodes. */
export function peakOfPool({ replicas, autoScaling, management }: Partial<NodePoolSpec>): number {
  const nodes = autoScaling?.max ?? replicas ?? 0;
  const surges = management?.upgradeType !== "InPlace" && management?.replace?.strategy !== "OnDelete";
  return withSurge(nodes, surges ? (management?.replace?.rollingUpdate?.maxSurge ?? 1) : 0);
}
