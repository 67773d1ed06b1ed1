import { Namespace } from "@pulumi/kubernetes/core/v1";
import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { isPinnedByDigest } from "../../model/openshift/versions";
import { SettingsError } from "../pulumi/errors";
import { settingsOf } from "../../model/schema/parse";
import { type AzureArgs, azureContext, type AzureContext } from "../azure/context";
import { textSecret } from "../kubernetes/objects";
import type { Ready } from "../pulumi/outputs";
import { checkedPullSecret, registrySecret } from "../kubernetes/pull-secret";
import { OPERATOR } from "../../model/upstream/hypershift";
import type { OperatorVersion } from "../../model/upstream/releases";
import {
  type CredentialPurpose,
  credentialSecretName,
  featureFlags,
  type Flags,
  formatFlags,
  isJob,
  jobFlags,
} from "../../model/platform/install-flags";
import { installerJob } from "./installer";
import { applyRendered } from "./rendered-install";
import { readRender } from "../../model/platform/rules";
import type { ClientSecretRef } from "./service-principal";
import { operatorSettings } from "../../model/platform/settings";

export interface OperatorRef extends Ready {
  readonly version?: OperatorVersion;
}

/** What the installer needs to deploy external-dns beside the operator. */
export interface InstalledExternalDns {
  readonly domain: string;
  /** Marks this management cluster's records. Never change it. */
  readonly ownerId: string;
  readonly image?: string;
  /** external-dns' own `azure.json`. */
  readonly config: pulumi.Input<string>;
  /** Its image is in Red Hat's registry. */
  readonly pullSecret: pulumi.Input<string>;
}

export type HyperShiftOperatorArgs = z.input<typeof operatorSettings> & {
  readonly azure: AzureArgs;
  readonly externalDns?: InstalledExternalDns;
  readonly privateLink?: {
    /** The group that holds the management cluster's load balancers. */
    readonly resourceGroup: string;
    /** A workload identity when it has no secret. */
    readonly credential: Pick<ClientSecretRef, "clientId"> & Partial<ClientSecretRef>;
  };
  readonly scaleFromZero?: ClientSecretRef;
  /** Raise it with every new client secret, so that the pods restart. */
  readonly secretGeneration?: number;
};

/** The HyperShift operator on a management cluster, with the credentials that its features need. */
export class HyperShiftOperator extends pulumi.ComponentResource implements OperatorRef {
  readonly version?: OperatorVersion;
  readonly ready: readonly pulumi.Resource[] = [this];

  constructor(name: string, args: HyperShiftOperatorArgs, opts?: pulumi.ComponentResourceOptions) {
    const { azure: azureArgs, externalDns, privateLink, scaleFromZero, secretGeneration = 1, ...rest } = args;
    const path = `HyperShiftOperator(${name})`;
    const settings = settingsOf(path, operatorSettings, rest);
    super("hypershift-azure:index:HyperShiftOperator", name, {}, opts);
    this.version = settings.version;
    const azure = azureContext(azureArgs, this);

    const { clientId, clientSecret } = privateLink?.credential ?? {};
    const identity =
      clientId && !clientSecret ? { clientId, subscriptionId: azure.subscriptionId } : undefined;
    const credentials = (dependsOn: pulumi.Resource[]): pulumi.Resource[] =>
      credentialSecrets(name, { ...args, azure, secretGeneration }, { parent: this, dependsOn });

    if (isJob(settings)) {
      const { image, extraArgs } = settings;
      if (!isPinnedByDigest(image)) {
        void pulumi.log.warn(
          `The operator's image, ${image}, is a tag that can move, and its CRDs would not move with it. Set management.operator.image to NAME@sha256:DIGEST.`,
        );
      }
      const features = {
        cloud: azure.cloud,
        externalDns,
        scaleFromZero,
        privateLink: privateLink && { ...privateLink, identity },
      };
      const flags = pulumi
        .output({ ...jobFlags(settings), ...featureFlags(features, secretGeneration) })
        .apply((known) => [...formatFlags(known as Flags<string>), ...extraArgs]);
      const namespace = new Namespace(name, { metadata: { name: OPERATOR.namespace } }, { parent: this });
      installerJob(
        name,
        { image, flags },
        { parent: this, dependsOn: [namespace, ...credentials([namespace])] },
      );
    } else if (settings.type === "rendered") {
      const render = readRender(settings.manifests);
      if ("fault" in render) throw new SettingsError([{ path: `${path}.manifests`, message: render.fault }]);
      applyRendered(name, { objects: render.objects, clientId: identity?.clientId, credentials }, this);
    }
    this.registerOutputs();
  }
}

function credentialSecrets(
  name: string,
  args: HyperShiftOperatorArgs & { readonly azure: AzureContext; readonly secretGeneration: number },
  opts: pulumi.CustomResourceOptions,
): pulumi.Resource[] {
  const { externalDns, privateLink, scaleFromZero } = args;
  const { subscriptionId, tenantId, location } = args.azure;
  const { namespace } = OPERATOR;
  const secret = (purpose: CredentialPurpose, content: pulumi.Input<string>): pulumi.Resource => {
    const secretName = credentialSecretName(purpose, args.secretGeneration);
    const entries = { [OPERATOR.credentialsKey]: content };
    return textSecret(`${name}.${secretName}`, { name: secretName, namespace, entries }, opts);
  };
  const login = (
    { clientId, clientSecret }: Partial<ClientSecretRef>,
    more?: object,
  ): pulumi.Output<string> =>
    pulumi.jsonStringify({ subscriptionId, tenantId, clientId, clientSecret, ...more });

  const secrets: pulumi.Resource[] = [];
  if (externalDns) {
    const pullSecret = checkedPullSecret(
      `HyperShiftOperator(${name}).externalDns.pullSecret`,
      externalDns.pullSecret,
    );
    secrets.push(
      secret("external-dns", externalDns.config),
      registrySecret(`${name}.pull-secret`, { name: OPERATOR.pullSecret, namespace }, pullSecret, opts),
    );
  }
  if (privateLink?.credential.clientSecret)
    secrets.push(secret("private-link", login(privateLink.credential)));
  if (scaleFromZero) secrets.push(secret("scale-from-zero", login(scaleFromZero, { location })));
  return secrets;
}
