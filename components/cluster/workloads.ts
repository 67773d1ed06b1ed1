/** A cluster's operators and applications, and the way into the guest that they share. */
import type * as pulumi from "@pulumi/pulumi";
import type { HostedCluster } from "../hosted/hosted-cluster";
import type { WorkloadIdentity } from "../identity/workload-identity";
import { kubernetesProvider } from "../kubernetes/objects";
import { mapValues } from "../../model/schema/objects";
import { ApplicationIdentity } from "../workloads/application-identity";
import { CredentialsRequests, type CredentialsRequestsArgs } from "../workloads/credentials-requests";
import { guestManifests, type GuestRef } from "../workloads/guest";
import { guestObjectsOf, hasWorkloads } from "../../model/cluster/workloads/rules";
import type { ClusterSettings } from "../../model/cluster/settings";

export interface ClusterWorkloads {
  readonly credentialsRequests: CredentialsRequests;
  readonly applications: Readonly<Record<string, ApplicationIdentity>>;
}

type Ids = Pick<WorkloadIdentity, "clientId" | "principalId">;

export interface WorkloadOutputs {
  /** By `NAMESPACE/SECRET`. */
  readonly credentialsRequests: Readonly<Record<string, Ids>>;
  readonly applications: Readonly<Record<string, Ids>>;
  /** Their objects in the guest, as YAML for GitOps. */
  readonly manifests: pulumi.Output<string>;
}

type Refs = Omit<CredentialsRequestsArgs, "sources" | "guest" | "settingPath"> & {
  readonly hostedCluster: HostedCluster;
  readonly pathOf: (setting: string) => string;
};

export function workloadsOf(
  name: string,
  cluster: ClusterSettings,
  { hostedCluster, pathOf, ...given }: Refs,
  opts: pulumi.ComponentResourceOptions,
): ClusterWorkloads | undefined {
  if (!hasWorkloads(cluster)) return undefined;
  const delivery = guestObjectsOf(cluster);
  const reach = (): GuestRef => ({
    provider: kubernetesProvider(
      `${name}.guest`,
      given.infraId,
      { kubeconfig: hostedCluster.kubeconfig },
      opts,
    ),
    deletedWith: hostedCluster.resource,
    retainOnDelete: delivery === "handOver",
  });
  const guest = delivery === "output" ? undefined : reach();
  const refs = { ...given, identityLocation: cluster.identityLocation, guest };
  return {
    credentialsRequests: new CredentialsRequests(
      name,
      { ...refs, sources: cluster.credentialsRequests, settingPath: pathOf("credentialsRequests") },
      opts,
    ),
    applications: mapValues(
      cluster.applications,
      (application, applicationName) =>
        new ApplicationIdentity(
          `${name}.${applicationName}`,
          { ...application, ...refs, applicationName },
          opts,
        ),
    ),
  };
}

export function workloadOutputs({ credentialsRequests, applications }: ClusterWorkloads): WorkloadOutputs {
  const idsOf = ({ clientId, principalId }: Ids): Ids => ({ clientId, principalId });
  const holders = [credentialsRequests, ...Object.values(applications)];
  return {
    credentialsRequests: mapValues(credentialsRequests.identities, idsOf),
    applications: mapValues(applications, ({ identity }) => idsOf(identity)),
    manifests: guestManifests(holders.flatMap(({ objects }) => objects)),
  };
}
