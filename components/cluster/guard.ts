import { peek } from "../pulumi/sdk-internals";
/** What may not change under a running cluster, and what may change only step by step. */
import * as pulumi from "@pulumi/pulumi";
import { immutableClusterValues, immutablePoolValues } from "../../model/cluster/immutable";
import { clusterSubscriptionProblems } from "../../model/cluster/rules";
import { guestObjectsOf, hasWorkloads } from "../../model/cluster/workloads/rules";
import { keyIdOf, toPkcs1 } from "../../model/oidc/keys";
import { broughtKeyOf, keysInUse, stepOf } from "../../model/oidc/rotation";
import { releasedValues } from "../../model/schema/immutable";
import { holdsPending } from "../../model/schema/objects";
import { under } from "../../model/schema/problem";
import type { AzureContext } from "../azure/context";
import { type ChangeGuardArgs, guarded, type Sequence } from "../guard/change-guard";
import type { CheckedArgs } from "./args";
import { etcdRotationOf, keyVaultOf } from "./etcd-rotation";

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
    const existing = broughtKeyOf(signingKey, secrets, generation);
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
  const guestObjects = guestObjectsOf(settings);
  // Passing through handOver drops this record, and so allows the switch.
  const isSettled = hasWorkloads(settings) && guestObjects !== "handOver";
  const guest = isSettled ? [["guest", guarded(releasedValues({ guestObjects }), pathOf, HAND_OVER)]] : [];
  const ids = { network: settings.network, nodeIdentity: settings.nodeIdentity };
  return {
    immutable: guarded(immutableClusterValues(cluster, { subscriptionId, tenantId }), pathOf, NEW_CLUSTER),
    parts: Object.fromEntries([...pools, ...keys, ...guest, ...keyVaultOf(checked)]),
    sequences: sequencesOf(checked),
    rotation: etcdRotationOf(checked),
    lateProblems: Promise.all([
      holdsPending(ids) ? peek(pulumi.output(ids)) : ids,
      peek(subscriptionId),
    ]).then(([known, id]) =>
      under(pathOf(""), clusterSubscriptionProblems((known ?? ids) as typeof ids, id)),
    ),
    baseline: settings.rebaseline,
  };
}

function sequencesOf({ cluster, pathOf }: CheckedArgs): Record<string, Sequence> {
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
