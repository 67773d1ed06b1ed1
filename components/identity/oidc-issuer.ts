import * as pulumi from "@pulumi/pulumi";
import { PrivateKey } from "@pulumi/tls/privateKey";
import type { z } from "zod";
import {
  discoveryDocument,
  keySetDocument,
  publicKeyOf,
  signingKeyFault,
  toPkcs1,
} from "../../model/oidc/keys";
import { broughtKeyOf, keysInUse } from "../../model/oidc/rotation";
import { settingsOf } from "../../model/schema/parse";
import { type AzureArgs, azureContext } from "../azure/context";
import { checked, type Ready } from "../pulumi/outputs";
import { DISCOVERY_PATH, JWKS_PATH } from "../../model/upstream/hypershift";
import { issuerStorage } from "./issuer-storage";
import { issuerProblems } from "../../model/cluster/identity/rules";
import { issuerSettings } from "../../model/cluster/identity/settings";
import type { IssuerRef } from "./workload-identity";

/** What a hosted cluster needs to mint tokens that the issuer's documents vouch for. */
export interface SigningIssuerRef extends IssuerRef, Ready {
  /** RSA, in PKCS#1 PEM. */
  readonly signingKey: pulumi.Input<string>;
  /** During a rotation, the public half of the key that signed before. */
  readonly oldPublicKey?: pulumi.Input<string>;
}

export type Secrets = Readonly<Record<string, pulumi.Input<string>>>;

export type OidcIssuerArgs = z.input<typeof issuerSettings> & {
  readonly azure: AzureArgs;
  /** Must be a group in which no cluster identity holds a role, or the cluster could rewrite its own key set. */
  readonly resourceGroup: pulumi.Input<string>;
  /** Goes into the storage account's derived name. */
  readonly clusterName: string;
  /** The private keys that `signingKey.secrets` names, in PEM. */
  readonly secrets?: Secrets;
  /** Protects the account and the key that signs. Pulumi's `protect` option would also freeze the key set. */
  readonly deletionProtection?: boolean;
};

interface KeyPair {
  readonly privateKey: pulumi.Output<string>;
  readonly publicKey: pulumi.Output<string>;
}

/** One cluster's signing keys, and the discovery document and key set from which Entra learns them. */
export class OidcIssuer extends pulumi.ComponentResource implements SigningIssuerRef {
  /** Waits for the storage account, whose name is then ours, but not for the documents. */
  readonly url: pulumi.Output<string>;
  readonly signingKey: pulumi.Output<string>;
  readonly oldPublicKey?: pulumi.Output<string>;
  /** By path below the URL. With an existing issuer, these are for you to publish. */
  readonly documents: Readonly<Record<string, pulumi.Output<string>>>;
  /** The published documents. */
  readonly ready: readonly pulumi.Resource[];

  constructor(name: string, args: OidcIssuerArgs, opts?: pulumi.ComponentResourceOptions) {
    const {
      azure,
      resourceGroup,
      clusterName: label,
      secrets = {},
      deletionProtection: protect,
      ...rest
    } = args;
    const path = `OidcIssuer(${name})`;
    const settings = settingsOf(path, issuerSettings, rest, (issuer) => issuerProblems(issuer, secrets));
    super("hypershift-azure:index:OidcIssuer", name, {}, opts);

    const { published, signing, old } = keysInUse(settings.signingKey);
    const keyOf = (generation: number): KeyPair => {
      const brought = broughtKeyOf(settings.signingKey, secrets, generation);
      return brought === undefined
        ? generatedKey(`${name}.key-${generation}`, {
            parent: this,
            protect: protect && generation === signing,
          })
        : broughtKey(`${path}.signingKey.secrets.${generation}`, brought);
    };
    const signer = keyOf(signing);
    const [other] = published.filter((generation) => generation !== signing).map(keyOf);
    this.signingKey = signer.privateKey;
    this.oldPublicKey = old === undefined ? undefined : other?.publicKey;

    const storage =
      settings.type === "existing"
        ? { url: pulumi.output(settings.url), publish: undefined }
        : issuerStorage(
            name,
            { azure: azureContext(azure, this), resourceGroup, label, settings, protect },
            this,
          );
    this.url = storage.url;
    const discovery = this.url.apply(discoveryDocument);
    const keySet = pulumi.all([signer.publicKey, ...(other ? [other.publicKey] : [])]).apply(keySetDocument);
    this.documents = { [DISCOVERY_PATH]: discovery, [JWKS_PATH]: keySet };
    this.ready = storage.publish
      ? [
          storage.publish(`${name}.discovery`, DISCOVERY_PATH, discovery),
          storage.publish(`${name}.jwks`, JWKS_PATH, keySet),
        ]
      : [];
    this.registerOutputs();
  }
}

function generatedKey(name: string, opts: pulumi.CustomResourceOptions): KeyPair {
  const key = new PrivateKey(name, { algorithm: "RSA", rsaBits: 4096 }, opts);
  return { privateKey: pulumi.secret(key.privateKeyPem), publicKey: key.publicKeyPem };
}

function broughtKey(path: string, pem: pulumi.Input<string>): KeyPair {
  const privateKey = pulumi.secret(checked(path, pem, signingKeyFault).apply(toPkcs1));
  return { privateKey, publicKey: pulumi.unsecret(privateKey.apply(publicKeyOf)) };
}
