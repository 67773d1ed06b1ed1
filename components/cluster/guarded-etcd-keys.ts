import * as pulumi from "@pulumi/pulumi";
import { shortHash } from "../../model/azure/names";
import { etcdKeySecretName } from "../../model/cluster/control-plane/object-names";
import { aesKeySecrets, generationsUpTo, tidyAesKey } from "../../model/cluster/encryption/keys";
import { patternedVault } from "../../model/cluster/naming/rules";
import type { ImmutableRules } from "../../model/guard/compare";
import type { CheckedArgs } from "./args";

/** HyperShift identifies an AES-CBC key by its bytes and its Secret's name, and a vault key by its vault's name too. */
export function guardedEtcdKeys({ cluster, secrets }: CheckedArgs): Record<string, ImmutableRules> {
  const { encryption, objectNames } = cluster.settings;
  if (encryption.type === "existingKey") return {};
  if (encryption.type === "kms") {
    const value = encryption.vaultName ?? patternedVault(cluster) ?? "a generated name";
    const setting = cluster.names.vault && !encryption.vaultName ? "naming.vault" : "encryption.vaultName";
    const remedy = "or move to the other vault's key with the type existingKey";
    return { "etcd-vault": { name: { setting, value, remedy, isKey: true } } };
  }
  const fingerprint = (key: string): string => `the key ${shortHash(10, tidyAesKey(key))}`;
  const groups = generationsUpTo(encryption.generation).map((generation) => {
    const existing = secrets[aesKeySecrets(encryption).get(generation) ?? ""];
    const key = {
      setting: `encryption.secrets.${generation}`,
      isKey: true,
      value:
        existing === undefined
          ? "a generated key"
          : pulumi.unsecret(pulumi.output(existing).apply(fingerprint)),
      remedy: "and add the new key as the next generation",
    };
    const name = {
      setting: `objectNames.etcdKeys.${generation}`,
      isKey: true,
      value: etcdKeySecretName(cluster.name, objectNames, generation),
      remedy: "or give the name to the next generation",
    };
    return [`etcd-secret-${generation}`, { key, name }];
  });
  return Object.fromEntries(groups);
}
