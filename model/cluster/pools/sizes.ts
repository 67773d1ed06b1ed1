/** The values that derive from a pool's settings alone. */
import { withSurge } from "../../azure/egress";
import { fitName } from "../../azure/names";
import { valueAt } from "../../schema/objects";
import { known, type Late, whenKnown } from "../../schema/pending";
import { DEFAULT_VM_SIZES, MAX_NODE_POOL_NAME } from "../../upstream/hypershift";
import { EPHEMERAL_VM_SIZES } from "../../upstream/machines";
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

/** What a field of the spec holds once the overrides are applied. `setting` is what it holds before. */
export function afterOverrides<T>(pool: PoolSettings, field: string, setting: Late<T>): Late<T | undefined> {
  const override = valueAt(pool.overrides, field) as Late<T> | null | undefined;
  return override === undefined ? setting : (override ?? undefined);
}

export function poolPersistence(pool: PoolSettings): Late<string | undefined> {
  const setting = whenKnown(pool.osDisk.ephemeral, (isOn) => (isOn ? "Ephemeral" : undefined));
  return afterOverrides(pool, "platform.azure.osDisk.persistence", setting);
}

export function poolVmSize(pool: PoolSettings): Late<string> {
  return (
    pool.vmSize ??
    whenKnown(poolPersistence(pool), (persistence) =>
      whenKnown(
        pool.arch,
        (arch): string => (persistence === "Ephemeral" ? EPHEMERAL_VM_SIZES : DEFAULT_VM_SIZES)[arch],
      ),
    )
  );
}

/** The most nodes that these pools can have at once: their maximum, in the middle of a rolling update. A pending size counts as 0. */
export function peakNodes(pools: readonly PoolSettings[]): number {
  return pools.reduce((total, pool) => {
    const size = known(pool.autoscaling)?.max ?? known(poolReplicas(pool)) ?? 0;
    const surge = "maxSurge" in pool.upgrade ? (known(pool.upgrade.maxSurge) ?? 0) : 0;
    return total + withSurge(size, surge) * poolZones(pool).length;
  }, 0);
}
