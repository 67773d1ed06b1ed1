/** The parts of HyperShift's objects that the stand-in controllers read. Source: its api/hypershift/v1beta1. */
import type { Cloud as CloudName } from "../../model/upstream/clouds";
import type { Component } from "../../model/upstream/identities";
import type { Client, KubeObject } from "../cluster/client";
import type { ControlLoop } from "../cluster/control-loop";
import type { Cloud } from "./cloud";

export const FINALIZER = "hypershift.openshift.io/finalizer";
/** Long enough that whatever does not wait for the work is seen to overtake it. */
export const WORK_MS = 700;

interface Named {
  readonly name: string;
}

interface Identity {
  readonly clientID: string;
}

export interface VaultKey {
  readonly keyVaultName: string;
  readonly keyName: string;
  readonly keyVersion: string;
}

interface HostedClusterSpec {
  readonly clusterID?: string;
  readonly infraID?: string;
  readonly issuerURL: string;
  readonly release: { readonly image: string };
  readonly pullSecret: Named;
  readonly sshKey?: Partial<Named>;
  readonly serviceAccountSigningKey?: Named;
  readonly additionalTrustBundle?: Named;
  readonly configuration?: object;
  readonly imageContentSources?: readonly object[];
  readonly services: readonly {
    service: string;
    servicePublishingStrategy: { route?: { hostname?: string } };
  }[];
  readonly secretEncryption?: {
    readonly aescbc?: { readonly activeKey: Named; readonly backupKey?: Named };
    readonly kms?: {
      readonly azure?: { readonly activeKey: VaultKey; readonly workloadIdentity?: Identity };
    };
  };
  readonly platform: {
    readonly azure: Readonly<
      Record<"subscriptionID" | "resourceGroup" | "vnetID" | "subnetID" | "securityGroupID", string>
    > & {
      readonly cloud?: CloudName;
      readonly topology?: string;
      readonly azureAuthenticationConfig: {
        readonly workloadIdentities?: Partial<Record<Component, Identity>>;
      };
    };
  };
}

export interface Rollout {
  readonly state: "Partial" | "Completed";
  readonly image: string;
  readonly version: string;
  readonly startedTime: string;
  readonly completionTime?: string;
}

export interface EncryptionKey {
  readonly provider: "AESCBC" | "Azure";
  readonly aescbc?: { readonly secret: Named; readonly dataHash: string };
  readonly azure?: VaultKey;
}

export interface HostedClusterStatus {
  readonly controlPlaneVersion: { readonly history: readonly Rollout[] };
  readonly secretEncryption: { readonly activeKey?: EncryptionKey; readonly targetKey?: EncryptionKey };
}

export type HostedCluster = KubeObject<HostedClusterSpec, HostedClusterStatus>;

export type NodePool = KubeObject<
  {
    readonly clusterName: string;
    readonly release: { readonly image: string };
    readonly replicas?: number;
    readonly autoScaling?: { readonly min: number };
    readonly config?: readonly Named[];
    readonly management?: { readonly upgradeType: string; readonly replace?: { readonly strategy: string } };
    readonly nodeDrainTimeout?: string;
    readonly nodeVolumeDetachTimeout?: string;
    readonly platform: {
      readonly azure: {
        readonly subnetID: string;
        readonly image: {
          readonly azureMarketplace?: { readonly publisher?: string; readonly imageGeneration?: string };
        };
      };
    };
  },
  { readonly version: string; readonly replicas: number }
>;

/** What a test can make go wrong. */
export interface Faults {
  installerFails: boolean;
  neverAvailable: boolean;
  notUpgradeable?: boolean;
}

export interface Context {
  readonly client: Client;
  readonly cloud: Cloud;
  readonly loop: ControlLoop;
  readonly faults: Faults;
  /** Records something that has happened to an object. */
  note(object: KubeObject<unknown, unknown>, event: string): void;
}

export function clientIdsOf({ spec }: HostedCluster): [Component, string][] {
  const identities = {
    ...spec.platform.azure.azureAuthenticationConfig.workloadIdentities,
    kms: spec.secretEncryption?.kms?.azure?.workloadIdentity,
  };
  return Object.entries(identities).flatMap(([component, identity]) =>
    identity ? [[component as Component, identity.clientID]] : [],
  );
}

export function managedGroupOf({ spec }: HostedCluster): string {
  const { subscriptionID, resourceGroup } = spec.platform.azure;
  return `/subscriptions/${subscriptionID}/resourceGroups/${resourceGroup}`;
}

export async function setFinalizer(
  client: Client,
  object: KubeObject<unknown, unknown>,
  held: boolean,
): Promise<void> {
  const { finalizers = [], resourceVersion } = object.metadata;
  const others = finalizers.filter((name) => name !== FINALIZER);
  await client.patch(object, {
    metadata: { resourceVersion, finalizers: held ? [...others, FINALIZER] : others },
  });
}
