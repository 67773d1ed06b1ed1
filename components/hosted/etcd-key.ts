import { Key, Vault } from "@pulumi/azure-native/keyvault";
import * as pulumi from "@pulumi/pulumi";
import { RandomBytes } from "@pulumi/random/randomBytes";
import { RandomId } from "@pulumi/random/randomId";
import type { z } from "zod";
import { vaultName } from "../checks/names";
import { RESOURCE_TYPES } from "../checks/resource-id";
import { type Grant, grant } from "../identity/grants";
import { settingsOf } from "../settings/parse";
import { type AzureArgs, azureContext, azureId, placedIn } from "../support/azure";
import { after } from "../support/outputs";
import { VAULT_API_RETIREMENT } from "../upstream/azure";
import { encryptionProblems, parseKeyUrl } from "./rules";
import { encryptionSettings, type ExistingKeySettings } from "./settings";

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
  /**
   * Leaves the vault to be deleted with its group. Neither teardown nor a move to `existingKey` then calls
   * the vault's management API, whose version in the provider is being retired.
   */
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
      const { vaultId, grants, ...urls } = this.createVault(name, args, settings.generation);
      this.ref = { type: "kms", ...urls };
      this.vaultId = vaultId;
      this.grants = grants;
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

  private createVault(
    name: string,
    { resourceGroup, clusterName, goesWithGroup, deletionProtection, ...args }: EtcdKeyArgs,
    active: number,
  ): {
    vaultId: pulumi.Output<string>;
    keyUrl: pulumi.Output<string>;
    previousKeyUrl?: pulumi.Output<string>;
    grants: Grant[];
  } {
    const azure = azureContext(args.azure, this);
    void pulumi.log.warn(
      `azure-native 3.28 cannot manage vaults after ${VAULT_API_RETIREMENT}. Before then, upgrade it or move to encryption type existingKey, with the same key.`,
    );
    // A deleted vault keeps its name for 90 days.
    const suffix = new RandomId(`${name}.vault-name`, { byteLength: 4 }, { parent: this }).hex;
    const chosenName = suffix.apply((hex) => vaultName(clusterName, hex));
    const vault = new Vault(
      name,
      {
        ...placedIn(azure, resourceGroup),
        vaultName: chosenName,
        properties: {
          tenantId: azure.tenantId,
          sku: { family: "A", name: "standard" },
          enableRbacAuthorization: true,
          enablePurgeProtection: true,
        },
      },
      { parent: this, retainOnDelete: goesWithGroup, protect: deletionProtection && !goesWithGroup },
    );
    const inVault = { resourceGroupName: resourceGroup, vaultName: after(chosenName, [vault]) };
    const vaultId = azureId(azure, resourceGroup, RESOURCE_TYPES.vault, inVault.vaultName);

    // ARM makes a key's first version only and ignores later writes, so each generation is a key of its own.
    const keys = generationsUpTo(active).map((generation) => {
      const keyName = `etcd-${generation}`;
      const key = new Key(
        `${name}.key-${generation}`,
        { ...inVault, keyName, tags: azure.tags, properties: { kty: "RSA", keySize: 2048 } },
        // Deleting a key takes a data role, and old backups need old keys.
        { parent: this, retainOnDelete: true, ignoreChanges: ["tags"] },
      );
      return { url: key.keyUriWithVersion, grant: keyGrant(after(vaultId, [key]), keyName) };
    });
    return {
      vaultId,
      keyUrl: pulumi.output(keys.at(-1)?.url ?? ""),
      previousKeyUrl: keys.at(-2)?.url,
      grants: keys.map((key) => key.grant),
    };
  }
}

function generationsUpTo(active: number): number[] {
  return active > 1 ? [active - 1, active] : [active];
}

function existingKeyGrants({
  keyUrl,
  vaultId,
  previousKeyUrl,
  previousVaultId,
}: ExistingKeySettings): Grant[] {
  const on = (url?: string, vault?: string): Grant[] =>
    url && vault ? [keyGrant(pulumi.output(vault), parseKeyUrl(url).keyName)] : [];
  const active = on(keyUrl, vaultId);
  // The role on a key covers all of its versions.
  const previous = on(previousKeyUrl, previousVaultId ?? vaultId).filter(
    ({ scope }) => scope.key !== active[0]?.scope.key,
  );
  return [...previous, ...active];
}

function keyGrant(vaultId: pulumi.Output<string>, keyName: string): Grant {
  return grant("cryptoUser", {
    key: `key/${keyName.toLowerCase()}`,
    id: pulumi.interpolate`${vaultId}/keys/${keyName}`,
  });
}
