/** When the etcd key may change. Only the act is refused: a cluster that has its key keeps it on any release. */
import { shortHash } from "../../model/azure/names";
import { parseKeyUrl } from "../../model/cluster/encryption/rules";
import { hasFeature, releaseOf } from "../../model/openshift/versions";
import { isPending, type Late, whenKnown } from "../../model/schema/pending";
import { FEATURES } from "../../model/upstream/releases";
import type { VaultKey } from "../../model/upstream/specs";
import { keyOf } from "../azure/scopes";
import type { GuardedSettings, Rotation } from "../guard/change-guard";
import type { CheckedArgs } from "./args";

export function etcdRotationOf({ cluster, pathOf }: CheckedArgs): Rotation {
  const { encryption } = cluster.settings;
  const { image: release, version: guest } = releaseOf(cluster.settings.release);
  const together = (deployed: string | undefined): string | undefined =>
    deployed === undefined || deployed === release
      ? undefined
      : `cannot change in the same \`up\` as release, which was deployed as ${deployed}, because the cluster could lose the key to its Secrets; set one of them back, and change it after that \`up\` has finished`;

  if (encryption.type === "existingKey") {
    const nameOf = (url: Late<string>): string =>
      `etcd-key-${isPending(url) ? keyOf(url, "output") : shortHash(10, url)}`;
    const key = nameOf(encryption.keyUrl);
    // Two Outputs that have no keys of their own cannot be told apart.
    const previousKey = [encryption.previousKeyUrl ?? []]
      .flat()
      .map(nameOf)
      .find((name) => name !== key);
    const path = pathOf("encryption.keyUrl");
    return { path, key, previousKey, finished: `${key}-active`, release, refusal: together };
  }

  const { generation, type } = encryption;
  const refusal = (deployed: string | undefined): string | undefined => {
    const setBack = `set it back to ${generation - 1}`;
    // An `up` that timed out on the rotation left nothing by which to know it.
    const unlessApplied = `If the HostedCluster already names key ${generation}, keep it, and see "Rescue a cluster" in docs/day-two.md: raising rebaseline lets it through`;
    if (!hasFeature("etcdKeyRotation", { guest })) {
      return `etcd key rotation needs a release of ${FEATURES.etcdKeyRotation.guest} or later, not ${guest}; ${setBack}, and upgrade first. ${unlessApplied}`;
    }
    // Every release that takes a vault key tracks its active key, so an unrecorded one does no harm.
    if (deployed !== undefined || type === "kms") return together(deployed);
    return `cannot change before an \`up\` has recorded the deployed release; ${setBack}, and raise it after that \`up\` has finished. ${unlessApplied}`;
  };
  return {
    path: pathOf("encryption.generation"),
    key: `etcd-key-${generation}`,
    previousKey: generation > 1 ? `etcd-key-${generation - 1}` : undefined,
    sequence: "etcd",
    finished: `etcd-step-${generation + 1}`,
    release,
    refusal,
  };
}

/** The role on a key is named after the key alone, so a namesake in another vault would take it from the old key. */
export function keyVaultOf({ cluster, pathOf }: CheckedArgs): [string, GuardedSettings][] {
  const { encryption } = cluster.settings;
  if (encryption.type !== "existingKey" || !encryption.vaultId) return [];
  const { keyUrl } = encryption;
  const parsed = (url: string): VaultKey => parseKeyUrl(url.toLowerCase());
  const vault = {
    path: pathOf("encryption.keyUrl"),
    value: whenKnown(keyUrl, (url) => `${parsed(url).keyName} in ${parsed(url).keyVaultName}`),
    remedy: isPending(keyUrl)
      ? 'or give the new URL a key of its own, as { key: "NAME", id }'
      : "or give the key in the new vault another name",
  };
  return [
    [`etcd-vault-of-${isPending(keyUrl) ? keyOf(keyUrl, "output") : parsed(keyUrl).keyName}`, { vault }],
  ];
}
