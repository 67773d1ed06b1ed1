import { CustomResource } from "@pulumi/kubernetes/apiextensions";
import { Secret } from "@pulumi/kubernetes/core/v1";
import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { shortHash } from "../../model/azure/names";
import { allowTeardown, type Problem, when } from "../../model/schema/problem";
import {
  BROKEN_STORAGE_ANNOTATION,
  hasFeature,
  releaseOf,
  reportedVersion,
  type Versions,
} from "../../model/openshift/versions";
import type { IdentityRefs } from "../identity/cluster-identities";
import type { SigningIssuerRef } from "../identity/oidc-issuer";
import type { OperatorRef } from "../management/hypershift-operator";
import type { NetworkRef } from "../network/cluster-network";
import type { PublicZoneRef } from "../network/public-zone";
import { settingsOf, settingsIn } from "../../model/schema/parse";
import { type AzureArgs, azureContext } from "../azure/context";
import { everyOperation, lifecycleAnnotations } from "../kubernetes/objects";
import { mergePatch } from "../../model/schema/objects";
import { readyOf } from "../pulumi/outputs";
import { API_VERSION, CLEANUP_ANNOTATION } from "../../model/upstream/hypershift";
import { type ClusterObjects, clusterObjects } from "./cluster-objects";
import type { EtcdKeyRef } from "./etcd-key";
import { hostedClusterSpec } from "./hosted-cluster-spec";
import type { ControlPlaneRef } from "./node-pool";
import {
  hostedClusterProblems,
  natSubnetProblems,
  parseKeyUrl,
  publishingProblems,
  versionsOf,
} from "../../model/cluster/control-plane/rules";
import {
  hostedClusterSettings,
  type HostedClusterSettings,
  type WithTopology,
} from "../../model/cluster/control-plane/settings";

export interface HostedClusterRefs {
  readonly azure: AzureArgs;
  readonly clusterName: string;
  readonly infraId: string;
  readonly pullSecret: pulumi.Input<string>;
  readonly issuer: SigningIssuerRef;
  readonly identities: IdentityRefs;
  readonly network: NetworkRef;
  readonly publicZone: PublicZoneRef;
  readonly etcdKey: EtcdKeyRef;
  /** Omit it when the operator and the namespace exist already. */
  readonly operator?: OperatorRef;
  /** The domain that external-dns serves on the management cluster. */
  readonly externalDnsDomain?: string;
  /** An identity to attach to every node. A change rolls every pool. */
  readonly nodeIdentityId?: pulumi.Input<string>;
  readonly deletionProtection?: boolean;
}

export type HostedClusterArgs = WithTopology<z.input<typeof hostedClusterSettings>> & HostedClusterRefs;

interface Status {
  readonly kubeconfig?: { readonly name: string };
  readonly controlPlaneEndpoint?: { readonly host: string; readonly port: number };
}

/** A hosted control plane and the Secrets that it names. `up` waits until it runs the release. */
export class HostedCluster extends pulumi.ComponentResource implements ControlPlaneRef {
  readonly resource: CustomResource;
  readonly clusterName: string;
  readonly namespace: string;
  readonly release: string;
  readonly subnetId: pulumi.Input<string>;
  readonly nodeConfigHash: string;
  readonly deletionProtection?: boolean;
  readonly apiUrl: pulumi.Output<string>;
  /** The administrator's, as a secret. */
  readonly kubeconfig: pulumi.Output<string>;
  readonly ready: readonly pulumi.Resource[];

  constructor(name: string, args: HostedClusterArgs, opts?: pulumi.ComponentResourceOptions) {
    const settings = settingsOf(
      `HostedCluster(${name})`,
      hostedClusterSettings,
      settingsIn(hostedClusterSettings, args),
      (own) => [
        ...hostedClusterProblems(args.clusterName, own, args.operator?.version),
        ...natSubnetProblems(own, own.privateLink?.natSubnetId),
        ...allowTeardown(publishingProblems(own, args.externalDnsDomain), args.deletionProtection),
        ...missingIdentities(own, args),
      ],
    );
    super("hypershift-azure:index:HostedCluster", name, {}, opts);
    const { clusterName, network, operator, publicZone } = args;
    const { namespace, release } = settings;
    const versions = versionsOf(settings, operator?.version);
    const objects = clusterObjects(name, settings, args, this);
    if (objects.previousEtcdKey && !hasFeature("etcdKeyRotation", versions)) {
      void pulumi.log.warn(
        `HostedCluster(${name}) has two etcd keys, and ${versions.guest} cannot be relied on to re-encrypt its data. A later release drops the older key, so if the cluster ever ran with it, rewrite the encrypted objects before you upgrade; see "Rotate the etcd key" in docs/day-two.md.`,
      );
    }
    const spec = hostedClusterSpec(settings, { ...args, azure: azureContext(args.azure, this), objects });

    const annotations = {
      ...settings.annotations,
      ...lifecycleAnnotations(statesToAwait(settings, versions, args.etcdKey, objects)),
      ...(settings.cleanUpCloudResources && { [CLEANUP_ANNOTATION]: "true" }),
      ...(settings.acceptBrokenStorage && { [BROKEN_STORAGE_ANNOTATION]: "true" }),
    };
    this.resource = new CustomResource(
      name,
      {
        apiVersion: API_VERSION,
        kind: "HostedCluster",
        metadata: { name: clusterName, namespace, annotations },
        spec: mergePatch(spec, settings.overrides),
        // Naming it makes it an output.
        status: undefined,
      },
      {
        parent: this,
        protect: args.deletionProtection,
        // Its finalizer needs all of these, and hangs for ever if one is deleted first.
        dependsOn: [...objects.resources, ...readyOf(operator, network, publicZone)],
        customTimeouts: everyOperation(settings.timeout),
      },
    );

    const { status } = this.resource as unknown as { status: pulumi.Output<Status | undefined> };
    this.clusterName = clusterName;
    this.namespace = namespace;
    this.release = release;
    this.subnetId = network.subnetId;
    this.deletionProtection = args.deletionProtection;
    const { proxy, imageMirrors, trustBundle } = settings;
    this.nodeConfigHash = shortHash(10, JSON.stringify([proxy, imageMirrors, Boolean(trustBundle)]));
    this.ready = [this.resource];
    this.apiUrl = status.apply((known) => {
      const endpoint = known?.controlPlaneEndpoint;
      return endpoint ? `https://${endpoint.host}:${endpoint.port}` : "";
    });
    // A read happens in preview too, and fails if the Secret is missing. An unknown ID puts it off.
    const secretId = status.apply((known) =>
      known?.kubeconfig ? `${namespace}/${known.kubeconfig.name}` : pulumi.runtime.unknownValue,
    );
    const { data } = Secret.get(`${name}.kubeconfig`, pulumi.unsecret(secretId), { parent: this });
    this.kubeconfig = pulumi.secret(
      data.apply((entries) => Buffer.from(entries?.kubeconfig ?? "", "base64").toString()),
    );
    this.registerOutputs();
  }
}

function missingIdentities(
  { topology }: HostedClusterSettings,
  { identities, etcdKey }: HostedClusterRefs,
): Problem[] {
  const remedy = "list it under `optional` of ClusterIdentities";
  return [
    ...when(
      topology !== "Public" && !identities.controlPlaneOperator,
      "identities.controlPlaneOperator",
      `is missing, and Private Link needs it; ${remedy}`,
    ),
    ...when(
      etcdKey.type === "kms" && !identities.kms,
      "identities.kms",
      `is missing, and a vault key needs it; ${remedy}`,
    ),
  ];
}

/** A new cluster reaches these with no node, so the pools can wait for them. */
function statesToAwait(
  { release, topology }: HostedClusterSettings,
  versions: Versions,
  key: EtcdKeyRef,
  objects: ClusterObjects,
): pulumi.Input<string>[] {
  // Available stays true throughout an upgrade and after a refused one, and comes before Private Link.
  const states: pulumi.Input<string>[] = ["condition=Available"];
  if (topology !== "Public") states.push("condition=AzurePrivateLinkServiceAvailable");
  const version = reportedVersion(releaseOf(release));
  if (!version) states.push("condition=ValidReleaseImage");
  if (hasFeature("controlPlaneVersion", versions)) {
    const latest = ".status.controlPlaneVersion.history[0]";
    states.push(`jsonpath={${latest}.state}=Completed`);
    // Not the image: the status has it as a digest, at whichever mirror served it.
    if (version) states.push(`jsonpath={${latest}.version}=${version}`);
  }
  // The old key, or the role on it, is removed only after this: once the data is re-encrypted.
  const activeKey = ".status.secretEncryption.activeKey";
  if (key.type === "kms") {
    states.push(
      pulumi
        .output(key.keyUrl)
        .apply((url) => `jsonpath={${activeKey}.azure.keyVersion}=${parseKeyUrl(url).keyVersion}`),
    );
  } else if (objects.previousEtcdKey && hasFeature("etcdKeyRotation", versions)) {
    states.push(`jsonpath={${activeKey}.aescbc.secret.name}=${objects.etcdKey?.name}`);
  }
  return states;
}
