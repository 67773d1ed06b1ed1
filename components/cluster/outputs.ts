import * as pulumi from "@pulumi/pulumi";
import type { ClusterLayout } from "../../model/cluster/layout";
import { manifestText } from "../../model/openshift/manifests";
import type { Component } from "../../model/upstream/identities";
import type { AccessOutputs } from "../access";
import type { EtcdKey } from "../hosted/etcd-key";
import type { HostedCluster } from "../hosted/hosted-cluster";
import { toWorkloadIdentities } from "../hosted/hosted-cluster-spec";
import type { ClusterIdentities } from "../identity/cluster-identities";
import type { OidcIssuer } from "../identity/oidc-issuer";
import type { ClusterNetwork } from "../network/cluster-network";
import type { PublicZoneRef } from "../network/public-zone";
import type { NodeIdentity } from "../workloads/node-identity";
import { type ClusterWorkloads, workloadOutputs, type WorkloadOutputs } from "./workloads";

/** A cluster's URLs and IDs. Nothing here is secret. */
export interface ClusterOutputs extends AccessOutputs {
  readonly apiUrl: pulumi.Output<string>;
  readonly consoleUrl: string;
  /** The last version that the control plane finished rolling out. */
  readonly version: pulumi.Output<string | undefined>;
  readonly namespace: string;
  readonly infraId: string;
  readonly issuerUrl: pulumi.Output<string>;
  /** The issuer's documents, by their path below its URL. */
  readonly issuerDocuments: Readonly<Record<string, pulumi.Output<string>>>;
  readonly clientIds: Readonly<Partial<Record<Component, pulumi.Output<string>>>>;
  readonly resourceGroup: pulumi.Output<string>;
  readonly identityResourceGroup: string;
  readonly vnetId: pulumi.Output<string>;
  readonly subnetId: pulumi.Output<string>;
  readonly securityGroupId: pulumi.Output<string>;
  readonly egressAddresses: pulumi.Output<string[]>;
  /** The two settings of `encryption` that name the same key as an existing one. */
  readonly kms?: {
    readonly keyUrl: pulumi.Input<string>;
    readonly previousKeyUrl?: pulumi.Input<string>;
    readonly vaultId?: pulumi.Output<string>;
  };
  readonly nodeIdentityId?: pulumi.Output<string>;
  readonly workloads?: WorkloadOutputs;
  /** For `--workload-identities-file` of upstream's CLI. */
  readonly workloadIdentitiesJson: pulumi.Output<string>;
  /** For `--infra-json` of upstream's CLI. */
  readonly infraYaml: pulumi.Output<string>;
}

/** The parts that a `Cluster` is made of. */
export interface ClusterParts {
  readonly issuer: OidcIssuer;
  readonly network: ClusterNetwork;
  readonly etcdKey: EtcdKey;
  readonly identities: ClusterIdentities;
  readonly hostedCluster: HostedCluster;
  readonly nodeIdentity?: NodeIdentity;
  readonly workloads?: ClusterWorkloads;
}

export function clusterOutputs(
  parts: ClusterParts,
  layout: ClusterLayout,
  zone: PublicZoneRef,
): ClusterOutputs {
  const { issuer, network, etcdKey, identities, hostedCluster } = parts;
  const { resourceGroup, vnetId, subnetId, securityGroupId, egressAddresses } = network;
  const { kms, ...others } = identities.refs;
  const workloadIdentities = toWorkloadIdentities(others);
  const infra = {
    baseDomain: zone.domain,
    infraID: layout.infraId,
    region: layout.location,
    resourceGroupName: resourceGroup,
    vnetID: vnetId,
    subnetID: subnetId,
    securityGroupID: securityGroupId,
    publicZoneID: zone.zone.id,
    privateZoneID: network.privateZoneId,
    workloadIdentities,
    kmsClientID: kms?.clientId,
  };
  return {
    apiUrl: hostedCluster.apiUrl,
    consoleUrl: `https://console-openshift-console.apps.${layout.domain}`,
    version: hostedCluster.version,
    namespace: hostedCluster.namespace,
    infraId: layout.infraId,
    issuerUrl: issuer.url,
    issuerDocuments: issuer.documents,
    clientIds: identities.clientIds,
    resourceGroup,
    identityResourceGroup: layout.identityGroup,
    vnetId,
    subnetId,
    securityGroupId,
    egressAddresses,
    kms:
      etcdKey.ref.type === "kms"
        ? { keyUrl: etcdKey.ref.keyUrl, previousKeyUrl: etcdKey.ref.previousKeyUrl, vaultId: etcdKey.vaultId }
        : undefined,
    nodeIdentityId: parts.nodeIdentity?.resourceId,
    workloads: parts.workloads && workloadOutputs(parts.workloads),
    workloadIdentitiesJson: pulumi.jsonStringify(
      { ...workloadIdentities, kmsClientID: kms?.clientId },
      undefined,
      2,
    ),
    infraYaml: pulumi.output(infra).apply(manifestText),
  };
}
