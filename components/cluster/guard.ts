/** The settings of a running cluster that are immutable, or that may change only one step at a time. */
import * as pulumi from "@pulumi/pulumi";
import { shortHash } from "../../model/azure/names";
import { parseKeyUrl } from "../../model/cluster/encryption/rules";
import { immutableClusterValues, immutablePoolValues } from "../../model/cluster/immutable";
import { clusterSubscriptionProblems } from "../../model/cluster/rules";
import { guestDelivery, hasWorkloads } from "../../model/cluster/workloads/rules";
import { keyIdOf, toPkcs1 } from "../../model/oidc/keys";
import { findExistingKey, keysInUse, stepOf } from "../../model/oidc/rotation";
import { hasFeature, toRelease } from "../../model/openshift/versions";
import { releasedValues } from "../../model/schema/immutable";
import { holdsPending } from "../../model/schema/objects";
import { isPending, type Late, whenKnown } from "../../model/schema/pending";
import { under } from "../../model/schema/problem";
import { FEATURES } from "../../model/upstream/releases";
import type { VaultKey } from "../../model/upstream/specs";
import type { AzureContext } from "../azure/context";
import { scopeKey } from "../azure/scopes";
import {
  type ChangeGuardArgs,
  guarded,
  type GuardedSettings,
  type Rotation,
  type Sequence,
} from "../guard/change-guard";
import { peek } from "../pulumi/sdk-internals";
import type { CheckedArgs } from "./args";
import { guardedEtcdKeys } from "./guarded-etcd-keys";

const NEW_CLUSTER = "or build a new cluster beside this one";
const HAND_OVER = "or set it to handOver for one `up` first, so that no live Secret is deleted";
export function guardArgs(checked: CheckedArgs, { subscriptionId, tenantId }: AzureContext): ChangeGuardArgs {
  const { cluster, secrets, pathOf } = checked;
  const { settings } = cluster;
  const { signingKey } = settings.issuer;

  const pools = Object.entries(settings.nodePools).map(([key, pool]) => [
    `pool.${key}`,
    guarded(
      immutablePoolValues(pool),
      (setting) => pathOf(`nodePools.${key}.${setting}`),
      "or add a new pool and then remove this one",
    ),
  ]);
  const keys = keysInUse(signingKey).published.map((generation) => {
    const existing = findExistingKey(signingKey, secrets, generation);
    const value =
      existing === undefined
        ? "a generated key"
        : pulumi.unsecret(pulumi.output(existing).apply((pem) => `the key ${keyIdOf(toPkcs1(pem))}`));
    const path = pathOf(`issuer.signingKey.secrets.${generation}`);
    return [
      `signing-key-${generation}`,
      { key: { path, value, remedy: "and add the new key as the next generation" } },
    ];
  });
  const guestObjects = guestDelivery(settings);
  // Passing through handOver drops this record, and so allows the switch.
  const isSettled = hasWorkloads(settings) && guestObjects !== "handOver";
  const guest = isSettled ? [["guest", guarded(releasedValues({ guestObjects }), pathOf, HAND_OVER)]] : [];
  const ids = { network: settings.network, nodeIdentity: settings.nodeIdentity };
  return {
    immutable: guarded(immutableClusterValues(cluster, { subscriptionId, tenantId }), pathOf, NEW_CLUSTER),
    parts: Object.fromEntries([
      ...pools,
      ...keys,
      ...guest,
      ...guardedKeyVault(checked),
      ...guardedEtcdKeys(checked),
    ]),
    sequences: rotationSequences(checked),
    rotation: etcdRotation(checked),
    lateProblems: Promise.all([
      holdsPending(ids) ? peek(pulumi.output(ids)) : ids,
      peek(subscriptionId),
    ]).then(([known, id]) =>
      under(pathOf(""), clusterSubscriptionProblems((known ?? ids) as typeof ids, id)),
    ),
    baseline: settings.rebaseline,
  };
}

function rotationSequences({ cluster, pathOf }: CheckedArgs): Record<string, Sequence> {
  const { issuer, encryption } = cluster.settings;
  const { generation, stage } = issuer.signingKey;
  const step = stepOf(issuer.signingKey);
  const signing = {
    path: pathOf("issuer.signingKey"),
    step,
    next: [step - 1, step + 1].filter((other) => other >= 0),
    refusal: `generation ${generation} at stage ${stage} skips a stage, so tokens would be signed by a key that Entra does not know; go through publish, sign and retire, with one finished \`up\` for each`,
  };
  if (encryption.type === "existingKey") return { signing };
  const etcd = {
    path: pathOf("encryption.generation"),
    step: encryption.generation,
    next: [encryption.generation + 1],
    refusal: `${encryption.generation} does not follow the deployed generation, so a key that is still needed would be dropped; raise it by one at a time, with one finished \`up\` for each`,
  };
  return { signing, etcd };
}

function etcdRotation({ cluster, pathOf }: CheckedArgs): Rotation {
  const { encryption } = cluster.settings;
  const { image: release, version: guest } = toRelease(cluster.settings.release);
  const together = (deployed: string | undefined): string | undefined =>
    deployed === undefined || deployed === release
      ? undefined
      : `cannot change in the same \`up\` as release, which was deployed as ${deployed}, because the cluster could lose the key to its Secrets; set one of them back, and change it after that \`up\` has finished`;

  if (encryption.type === "existingKey") {
    const nameOf = (url: Late<string>): string =>
      `etcd-key-${isPending(url) ? scopeKey(url, "output") : shortHash(10, url)}`;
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
    // An `up` that timed out on the rotation left no record of it.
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

/** The role on a key is named after the key alone, so a key of the same name in another vault would take the role from the old key. */
function guardedKeyVault({ cluster, pathOf }: CheckedArgs): [string, GuardedSettings][] {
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
    [`etcd-vault-of-${isPending(keyUrl) ? scopeKey(keyUrl, "output") : parsed(keyUrl).keyName}`, { vault }],
  ];
}
