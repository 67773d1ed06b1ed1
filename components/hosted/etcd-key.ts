import * as pulumi from "@pulumi/pulumi";
import { RandomBytes } from "@pulumi/random/randomBytes";
import type { z } from "zod";
import { type Grant, grant } from "../identity/grants";
import { settingsOf } from "../../model/schema/parse";
import { type AzureArgs, azureContext } from "../azure/context";
import { createVault } from "./etcd-vault";
import { encryptionProblems, parseKeyUrl } from "../../model/cluster/control-plane/rules";
import { encryptionSettings, type ExistingKeySettings } from "../../model/cluster/control-plane/settings";

export type EtcdKeyRef =
  | {
      readonly type: "aescbc";
      /** 32 bytes in base64, by generation. The highest is the active one. */
      readonly keys: Readonly<Record<number, pulumi.Input<string>>>;
    }
  | {
      readonly type: "kms";
      /** With the key's version. */
      readonly keyUrl: pulumi.Input<string>;
      /** The key that was active before this one, with its version. Data may still be encrypted with it. */
      readonly previousKeyUrl?: pulumi.Input<string>;
      readonly isHsm?: boolean;
    };

export type EtcdKeyArgs = z.input<typeof encryptionSettings> & {
  readonly azure: AzureArgs;
  /** For a new vault. No cluster identity may hold a role in it. */
  readonly resourceGroup: pulumi.Input<string>;
  /** Goes into the vault's derived name. */
  readonly clusterName: string;
  /** Leaves the vault to be deleted with its resource group, so that a move to `existingKey` keeps it. */
  readonly goesWithGroup?: boolean;
  readonly deletionProtection?: boolean;
};

/** The key that encrypts a cluster's secrets in etcd, and the one before it, which is needed to re-encrypt them. */
export class EtcdKey extends pulumi.ComponentResource {
  readonly ref: EtcdKeyRef;
  /** For the cluster's `kms` identity. */
  readonly grants: readonly Grant[] = [];
  readonly vaultId?: pulumi.Output<string>;

  constructor(name: string, args: EtcdKeyArgs, opts?: pulumi.ComponentResourceOptions) {
    const { azure, resourceGroup, clusterName, goesWithGroup, deletionProtection, ...rest } = args;
    const settings = settingsOf(`EtcdKey(${name})`, encryptionSettings, rest, (own) =>
      encryptionProblems(own, {}, azure.cloud),
    );
    super("hypershift-azure:index:EtcdKey", name, {}, opts);

    if (settings.type === "existingKey") {
      const { keyUrl, previousKeyUrl } = settings;
      this.ref = { type: "kms", keyUrl, previousKeyUrl, isHsm: parseKeyUrl(keyUrl).isHsm };
      this.vaultId = settings.vaultId ? pulumi.output(settings.vaultId) : undefined;
      this.grants = existingKeyGrants(settings);
    } else if (settings.type === "kms") {
      const place = { azure: azureContext(azure, this), resourceGroup, clusterName };
      const generations = generationsUpTo(settings.generation);
      const { vaultId, keys } = createVault(
        name,
        { ...place, generations, goesWithGroup, deletionProtection },
        this,
      );
      this.ref = { type: "kms", keyUrl: keys.at(-1)?.url ?? "", previousKeyUrl: keys.at(-2)?.url };
      this.vaultId = vaultId;
      this.grants = keys.map((key) => keyGrant(key.vaultId, key.name));
    } else {
      const keys = generationsUpTo(settings.generation).map((generation) => {
        const protect = deletionProtection && generation === settings.generation;
        const key = new RandomBytes(`${name}.key-${generation}`, { length: 32 }, { parent: this, protect });
        return [generation, pulumi.secret(key.base64)];
      });
      this.ref = { type: "aescbc", keys: Object.fromEntries(keys) };
    }
    this.registerOutputs();
  }
}

function generationsUpTo(active: number): number[] {
  return active > 1 ? [active - 1, active] : [active];
}

function existingKeyGrants({ keyUrl, vaultId, previousKeyUrl }: ExistingKeySettings): Grant[] {
  const on = (url?: string, vault?: string): Grant[] =>
    url && vault ? [keyGrant(pulumi.output(vault), parseKeyUrl(url).keyName)] : [];
  const active = on(keyUrl, vaultId);
  // The role on a key covers all of its versions.
  const previous = on(previousKeyUrl, vaultId).filter(({ scope }) => scope.key !== active[0]?.scope.key);
  return [...previous, ...active];
}

function keyGrant(vaultId: pulumi.Output<string>, keyName: string): Grant {
  return grant("cryptoUser", {
    key: `key/${keyName.toLowerCase()}`,
    id: pulumi.interpolate`${vaultId}/keys/${keyName}`,
  });
}
