/** While it runs: what HyperShift itself reports. The conditions are those of its support/conditions/conditions.go. */
import { controlPlaneNamespace } from "../../../model/upstream/hypershift";
import type { Cluster } from "../cluster";
import { type Check, command, failed, type Finding, RESTORE } from "../finding";
import { symptomsIn } from "../symptoms";
import type { KubeObject } from "../systems/kubernetes";

const SETTINGS = "Correct the setting that the message names, and run `pulumi up`.";
const RELEASE =
  "Check that the release exists, that the pull secret can pull it, and the operator-release check.";
const PAUSED = "It is paused, so no change takes effect: remove pausedUntil.";
const PODS = "Look for pods that are not ready: PODS.";
const CLUSTER_OPERATORS =
  "Run `oc get clusteroperators` in the hosted cluster. Most operators need nodes, so fix the node pools first.";
const PRIVATE_LINK = "Private Link is not available: see the roles and fit checks, and the operator's log.";
const MACHINES =
  "Azure has not started every machine: see the quota, vm-sizes, encryption-at-host, roles and federation checks.";

/** By condition, what it means when it is false. */
const MUST_BE_TRUE: Readonly<Record<string, string>> = {
  Available: `The control plane is not available. ${PODS}`,
  KubeAPIServerAvailable: PODS,
  EtcdAvailable: `Its volumes need a storage class on the management cluster. ${PODS}`,
  InfrastructureReady:
    "The management cluster has not given the control plane its load balancer or routes: read the events in the control plane's namespace.",
  IgnitionEndpointAvailable: `Nodes cannot fetch their configuration. ${PODS}`,
  ExternalDNSReachable:
    "The API server's name does not resolve or respond: see the delegation and client-secrets checks, and external-dns' log.",
  ValidConfiguration: SETTINGS,
  ValidHostedControlPlaneConfiguration: SETTINGS,
  ValidProxyConfiguration: SETTINGS,
  SupportedHostedCluster:
    "The operator was installed without a feature that this cluster uses: enable it under `management`.",
  ValidReleaseImage: RELEASE,
  ValidReleaseInfo: RELEASE,
  ClusterVersionReleaseAccepted: RELEASE,
  ClusterVersionAvailable: CLUSTER_OPERATORS,
  ClusterVersionSucceeding: CLUSTER_OPERATORS,
  PlatformCredentialsFound: "See the client-id check.",
  ValidAzureKMSConfig: "The API server cannot use the Key Vault key: see the roles and federation checks.",
  ReconciliationActive: PAUSED,
  ReconciliationSucceeded:
    "The operator cannot reconcile it. The message names the failing step, and the operator's log has the details.",
  ConfigOperatorReconciliationSucceeded:
    "Read the log of hosted-cluster-config-operator in the control plane's namespace.",
  DataPlaneConnectionAvailable:
    "The control plane cannot reach the nodes through Konnectivity: see the egress check.",
  ControlPlaneConnectionAvailable:
    "The nodes cannot reach the API server: see the egress and delegation checks.",
  AzurePrivateLinkServiceAvailable: PRIVATE_LINK,
  AzureInternalLoadBalancerAvailable: PRIVATE_LINK,
  AzurePLSCreated: PRIVATE_LINK,
  AzurePrivateEndpointAvailable: PRIVATE_LINK,
  AzurePrivateDNSAvailable: PRIVATE_LINK,
  Ready: "The pool has fewer ready nodes than it should: its other conditions say why.",
  AllMachinesReady: MACHINES,
  AllNodesHealthy:
    "Machines are running, but their nodes are not ready: see the egress check, and the cloud provider's federation.",
  ReachedIgnitionEndpoint: "No machine has fetched its configuration: see the egress and delegation checks.",
  ValidGeneratedPayload: SETTINGS,
  ValidMachineConfig: SETTINGS,
  ValidTuningConfig: SETTINGS,
  ValidPlatformConfig: SETTINGS,
  ValidMachineTemplate: SETTINGS,
  ValidArchPlatform: SETTINGS,
  UpdateManagementEnabled: SETTINGS,
  SupportedVersionSkew: "The pool's release is too far from the control plane's: upgrade the pool.",
};
const MUST_BE_FALSE: Readonly<Record<string, string>> = { Degraded: PODS };

export const conditions: Check<Cluster> = {
  id: "conditions",
  title: "The HostedCluster and its NodePools report no failing condition",
  async *run(cluster) {
    const live = await cluster.find();
    if (!live && cluster.context.isDeployed(cluster.resource)) {
      return yield failed(
        "the HostedCluster is in the state, but not on the management cluster",
        `Check that this is the right cluster; if so, run ${RESTORE}.`,
      );
    }
    const namespace = controlPlaneNamespace(cluster.namespace, cluster.name);
    yield* failingConditions("HostedCluster", await cluster.live(), namespace);
    for (const pool of await cluster.livePools()) yield* failingConditions("NodePool", pool, namespace);
  },
};

function* failingConditions(
  kind: string,
  { metadata, status }: KubeObject<unknown>,
  namespace: string,
): Generator<Finding> {
  const label = `${kind} ${metadata.name}`;
  if (metadata.deletionTimestamp) {
    yield failed(
      `${label} has been deleting since ${metadata.deletionTimestamp}`,
      "Deleting its machines needs its identities and roles: fix any other failed check. Never remove the finalizer.",
    );
  }
  if (!status?.conditions?.length)
    yield failed(`${label} has no status`, "No operator has reconciled it: see the operator check.");
  for (const { type, status: value, reason, message = "" } of status?.conditions ?? []) {
    const meanings = { False: MUST_BE_TRUE, True: MUST_BE_FALSE }[value];
    const meaning = meanings && Object.hasOwn(meanings, type) && meanings[type];
    if (!meaning) continue;
    const causes = symptomsIn(message).map(
      ({ cause, checks }) => `${cause} See the ${checks.join(" and ")} check.`,
    );
    const remedy =
      causes.join(" ") || meaning.replace("PODS", () => command`kubectl get pods --namespace ${namespace}`);
    yield failed(`${label}: ${type} is ${value} (${[reason, message].filter(Boolean).join(": ")})`, remedy);
  }
}
