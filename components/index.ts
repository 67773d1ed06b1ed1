// The two compositions, which are all that most programs need.
export { Platform, type PlatformArgs, type PlatformOutputs, type PlatformRef } from "./platform/platform";
export { platformFromStack, type PlatformStackArgs } from "./platform/from-stack";
export { Cluster } from "./cluster/cluster";
export type { ClusterArgs } from "./cluster/args";
export type { ClusterOutputs } from "./cluster/outputs";

// Their parts.
export { OidcIssuer, type OidcIssuerArgs, type SigningIssuerRef } from "./identity/oidc-issuer";
export { type IssuerRef, WorkloadIdentity, type WorkloadIdentityArgs } from "./identity/workload-identity";
export {
  ClusterIdentities,
  type ClusterIdentitiesArgs,
  type IdentityRef,
  type IdentityRefs,
} from "./identity/cluster-identities";
export { type Grant, grant } from "./identity/grants";
export { ClusterNetwork, type ClusterNetworkArgs, type NetworkRef } from "./network/cluster-network";
export { PublicZone, type PublicZoneArgs, type PublicZoneRef } from "./network/public-zone";
export {
  HyperShiftOperator,
  type HyperShiftOperatorArgs,
  type OperatorRef,
} from "./management/hypershift-operator";
export { ServicePrincipal, type ServicePrincipalArgs } from "./management/service-principal";
export { PipelineIdentities, type PipelineIdentitiesArgs } from "./pipeline/pipeline-identities";
export { EtcdKey, type EtcdKeyArgs, type EtcdKeyRef } from "./hosted/etcd-key";
export { HostedCluster, type HostedClusterArgs } from "./hosted/hosted-cluster";
export { type ControlPlaneRef, NodePool, type NodePoolArgs } from "./hosted/node-pool";
export { CredentialsRequests, type CredentialsRequestsArgs } from "./workloads/credentials-requests";
export { ApplicationIdentity, type ApplicationIdentityArgs } from "./workloads/application-identity";
export { NodeIdentity, type NodeIdentityArgs } from "./workloads/node-identity";
export { guestManifests, type GuestObject, type GuestRef, type WorkloadRefs } from "./workloads/guest";

export { SettingsError } from "./pulumi/errors";
export type { Problem } from "../model/schema/problem";
export { type AzureArgs, type Scope, scopeAt } from "./azure/context";
export { kubernetesProvider } from "./kubernetes/objects";
export type { HostedClusterSpec, NodePoolSpec } from "../model/upstream/specs";
