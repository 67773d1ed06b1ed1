/** A cluster's operators and applications. */
import type { Provider } from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import type { ResolvedCluster } from "../../model/cluster/resolve";
import { guestDelivery, hasWorkloads } from "../../model/cluster/workloads/rules";
import { mapValues } from "../../model/schema/objects";
import type { HostedCluster } from "../hosted/hosted-cluster";
import type { WorkloadIdentity } from "../identity/workload-identity";
import { prechecked } from "../pulumi/arguments";
import { ApplicationIdentity } from "../workloads/application-identity";
import { CredentialsRequests, type CredentialsRequestsArgs } from "../workloads/credentials-requests";
import { guestManifests, type GuestRef } from "../workloads/guest";

export interface ClusterWorkloads {
  readonly credentialsRequests: CredentialsRequests;
  readonly applications: Readonly<Record<string, ApplicationIdentity>>;
}

/** The IDs of one identity. */
export type IdentityIds = Pick<WorkloadIdentity, "clientId" | "principalId">;

export interface WorkloadOutputs {
  /** By `NAMESPACE/SECRET`. */
  readonly credentialsRequests: Readonly<Record<string, IdentityIds>>;
  readonly applications: Readonly<Record<string, IdentityIds>>;
  /** Their objects in the hosted cluster, as YAML for GitOps. */
  readonly manifests: pulumi.Output<string>;
}

interface Reachable {
  readonly hostedCluster: HostedCluster;
  readonly provider: Provider;
}

/** How objects are written to the hosted cluster. It is undefined when they are only output. */
export function guestOf(settings: ResolvedCluster["settings"], cluster: Reachable): GuestRef | undefined {
  const delivery = guestDelivery(settings);
  if (delivery === "output") return undefined;
  const { provider, hostedCluster } = cluster;
  return { provider, deletedWith: hostedCluster.resource, retainOnDelete: delivery === "handOver" };
}

export function createWorkloads(
  name: string,
  { settings, requests }: ResolvedCluster,
  trust: Omit<CredentialsRequestsArgs, "sources">,
  cluster: Reachable,
  opts: pulumi.ComponentResourceOptions,
): ClusterWorkloads | undefined {
  if (!hasWorkloads(settings)) return undefined;
  const guest = guestOf(settings, cluster);
  const refs = { ...trust, identityLocation: settings.identityLocation, guest };
  const sources = prechecked({ sources: settings.credentialsRequests }, { ...requests, problems: [] });
  return {
    credentialsRequests: new CredentialsRequests(name, { ...refs, ...sources }, opts),
    applications: mapValues(
      settings.applications,
      (application, applicationName) =>
        new ApplicationIdentity(
          `${name}.${applicationName}`,
          { ...prechecked(application), ...refs, applicationName },
          opts,
        ),
    ),
  };
}

export function workloadOutputs({ credentialsRequests, applications }: ClusterWorkloads): WorkloadOutputs {
  const idsOf = ({ clientId, principalId }: IdentityIds): IdentityIds => ({ clientId, principalId });
  const holders = [credentialsRequests, ...Object.values(applications)];
  return {
    credentialsRequests: mapValues(credentialsRequests.identities, idsOf),
    applications: mapValues(applications, ({ identity }) => idsOf(identity)),
    manifests: guestManifests(holders.flatMap(({ objects }) => objects)),
  };
}
