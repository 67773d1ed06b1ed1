/** What follows from a pool's settings alone. */
import { withSurge } from "../../azure/egress";
import { fitName } from "../../azure/names";
import { DEFAULT_VM_SIZES, MAX_NODE_POOL_NAME } from "../../upstream/hypershift";
import type { PoolSettings, Zone } from "./settings";

const DEFAULT_REPLICAS = 2;

export function zonesOf({ zones }: PoolSettings): (Zone | undefined)[] {
  return zones.length > 0 ? zones : [undefined];
}

export function nodePoolName(cluster: string, pool: string, zone: Zone | undefined): string {
  return fitName([cluster, pool, zone].filter(Boolean).join("-"), MAX_NODE_POOL_NAME);
}

export function replicasOf(pool: PoolSettings): number | undefined {
  return pool.autoscaling ? undefined : (pool.replicas ?? DEFAULT_REPLICAS);
}

export function vmSizeOf(pool: PoolSettings): string {
  return pool.vmSize ?? DEFAULT_VM_SIZES[pool.arch];
}

/** The most nodes that these pools can have at once: their maximum, in the middle of a rolling update. */
export function peakNodes(pools: readonly PoolSettings[]): number {
  return pools.reduce((total, pool) => {
    const size = pool.autoscaling?.max ?? replicasOf(pool) ?? 0;
    const surge = "maxSurge" in pool.upgrade ? pool.upgrade.maxSurge : 0;
    return total + withSurge(size, surge) * zonesOf(pool).length;
  }, 0);
}
