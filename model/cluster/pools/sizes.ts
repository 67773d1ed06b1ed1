/** The values that derive from a pool's settings alone. */
import { withSurge } from "../../azure/egress";
import { fitName } from "../../azure/names";
import { known, type Late, whenKnown } from "../../schema/pending";
import { DEFAULT_VM_SIZES, MAX_NODE_POOL_NAME } from "../../upstream/hypershift";
import type { PoolSettings, Zone } from "./settings";

const DEFAULT_REPLICAS = 2;

export function poolZones({ zones }: PoolSettings): (Zone | undefined)[] {
  return zones.length > 0 ? zones : [undefined];
}

export function nodePoolName(
  cluster: string,
  pool: string,
  zone: Zone | undefined,
  ownName?: string,
): string {
  return fitName([ownName ?? `${cluster}-${pool}`, zone].filter(Boolean).join("-"), MAX_NODE_POOL_NAME);
}

export function poolReplicas(pool: PoolSettings): Late<number> | undefined {
  return pool.autoscaling ? undefined : (pool.replicas ?? DEFAULT_REPLICAS);
}

export function poolVmSize(pool: PoolSettings): Late<string> {
  return pool.vmSize ?? whenKnown(pool.arch, (arch) => DEFAULT_VM_SIZES[arch]);
}

/** The most nodes that these pools can have at once: their maximum, in the middle of a rolling update. A pending size counts as 0. */
export function peakNodes(pools: readonly PoolSettings[]): number {
  return pools.reduce((total, pool) => {
    const size = known(pool.autoscaling)?.max ?? known(poolReplicas(pool)) ?? 0;
    const surge = "maxSurge" in pool.upgrade ? (known(pool.upgrade.maxSurge) ?? 0) : 0;
    return total + withSurge(size, surge) * poolZones(pool).length;
  }, 0);
}
