/** A cluster as someone would write it without this library. Subjects and role IDs are copied from upstream's CLI. */
import * as authorization from "@pulumi/azure-native/authorization";
import * as managedidentity from "@pulumi/azure-native/managedidentity";
import * as network from "@pulumi/azure-native/network";
import * as resources from "@pulumi/azure-native/resources";
import * as storage from "@pulumi/azure-native/storage";
import * as azuread from "@pulumi/azuread";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { LOGIN } from "../../testing";

export const SUBSCRIPTION = `/subscriptions/${LOGIN.subscriptionId}`;
export const role = (guid: string) =>
  `${SUBSCRIPTION}/providers/Microsoft.Authorization/roleDefinitions/${guid}`;
export const HUB = `${SUBSCRIPTION}/resourceGroups/hub/providers/Microsoft.Network/virtualNetworks/hub`;

const csi = (driver: string) =>
  ["node-sa", "operator", "controller-sa"].map(
    (end) => `openshift-cluster-csi-drivers:azure-${driver}-csi-driver-${end}`,
  );
const ACCOUNTS = {
  cloudProvider: ["kube-system:azure-cloud-provider"],
  nodePoolManagement: ["kube-system:capi-provider"],
  ingress: ["openshift-ingress-operator:ingress-operator"],
  imageRegistry: [
    "openshift-image-registry:registry",
    "openshift-image-registry:cluster-image-registry-operator",
  ],
  disk: csi("disk"),
  file: csi("file"),
  network: ["openshift-cloud-network-config-controller:cloud-network-config-controller"],
};

const group = (name: string) =>
  new resources.ResourceGroup(name, { resourceGroupName: name, location: "eastus" });

function issuer(name: string, resourceGroupName: pulumi.Input<string>) {
  const url = `https://${name}oidc.blob.core.windows.net/oidc`;
  const account = new storage.StorageAccount(`${name}-account`, {
    resourceGroupName,
    accountName: `${name}oidc`,
    kind: "StorageV2",
    sku: { name: "Standard_LRS" },
    allowBlobPublicAccess: true,
  });
  const inAccount = { resourceGroupName, accountName: account.name };
  const container = new storage.BlobContainer(`${name}-container`, {
    ...inAccount,
    containerName: "oidc",
    publicAccess: "Blob",
  });
  const blob = (key: string, blobName: string, content: object) =>
    new storage.Blob(`${name}-${key}`, {
      ...inAccount,
      containerName: container.name,
      blobName,
      source: new pulumi.asset.StringAsset(JSON.stringify(content)),
    });
  blob("discovery", ".well-known/openid-configuration", { issuer: url });
  blob("jwks", "openid/v1/jwks", { keys: [{ n: `modulus-of-${name}` }] });
  return url;
}

function networking(name: string, resourceGroupName: pulumi.Input<string>, range: string) {
  const vnet = new network.VirtualNetwork(`${name}-vnet`, {
    resourceGroupName,
    virtualNetworkName: name,
    addressSpace: { addressPrefixes: [range] },
  });
  new network.VirtualNetworkPeering(`${name}-peering`, {
    resourceGroupName,
    virtualNetworkName: vnet.name,
    virtualNetworkPeeringName: "hub",
    remoteVirtualNetwork: { id: HUB },
  });
  new network.LoadBalancer(`${name}-egress`, {
    resourceGroupName,
    loadBalancerName: `${name}-abc12`,
    outboundRules: [
      {
        protocol: "All",
        allocatedOutboundPorts: 1024,
        backendAddressPool: { id: "$self/backendAddressPools/nodes" },
        frontendIPConfigurations: [{ id: "$self/frontendIPConfigurations/egress" }],
      },
    ],
  });
}

/** `omit` names a credential, or below the service account, that the author forgot. */
export function cluster(name: string, range: string, omit?: string) {
  const [persistent, managed] = [group(`${name}-persistent`), group(`${name}-managed`)];
  const resourceGroupName = persistent.name;
  const issuerURL = issuer(name, resourceGroupName);
  networking(name, managed.name, range);
  const identities = Object.entries(ACCOUNTS).map(([component, accounts]) => {
    const resourceName = `${name}-${component}`;
    const identity = new managedidentity.UserAssignedIdentity(resourceName, {
      resourceGroupName,
      resourceName,
    });
    accounts.forEach((account, index) => {
      if (omit === `${resourceName}-${index}`) return;
      new managedidentity.FederatedIdentityCredential(`${resourceName}-${index}`, {
        resourceGroupName,
        resourceName: identity.name,
        issuer: issuerURL,
        subject: `system:serviceaccount:${account}`,
        audiences: ["openshift"],
      });
    });
    new authorization.RoleAssignment(`${resourceName}-role`, {
      scope: managed.id,
      principalId: identity.principalId,
      principalType: "ServicePrincipal",
      roleDefinitionId: role("5b7237c5-45e1-49d6-bc18-a1f62f400748"),
    });
    return [component, { clientID: identity.clientId }];
  });
  const object = (kind: string, key: string, spec: object, protect = false) =>
    new k8s.apiextensions.CustomResource(
      key,
      {
        apiVersion: "hypershift.openshift.io/v1beta1",
        kind,
        metadata: { name: key, namespace: "clusters" },
        spec,
      },
      { protect },
    );
  const release = { image: "quay.io/openshift-release-dev/ocp-release:4.22.0-multi" };
  const spec = {
    infraID: `${name}-abc12`,
    issuerURL,
    release,
    controllerAvailabilityPolicy: "HighlyAvailable",
    dns: { baseDomain: "example.com" },
    services: [
      {
        service: "APIServer",
        servicePublishingStrategy: { type: "Route", route: { hostname: `api-${name}.hcp.example.com` } },
      },
    ],
    secretEncryption: { type: "aescbc", aescbc: { activeKey: { name: "etcd" } } },
    platform: {
      type: "Azure",
      azure: { azureAuthenticationConfig: { workloadIdentities: Object.fromEntries(identities) } },
    },
  };
  object("HostedCluster", name, spec, true);
  new k8s.apiextensions.CustomResource(`${name}-schedule`, {
    apiVersion: "velero.io/v1",
    kind: "Schedule",
    metadata: { name, namespace: "openshift-adp" },
    spec: { schedule: "0 2 * * *", template: { includedNamespaces: ["clusters", `clusters-${name}`] } },
  });
  object("NodePool", `${name}-workers`, {
    clusterName: name,
    release,
    replicas: 2,
    platform: { azure: { vmSize: "Standard_D4s_v5", encryptionAtHost: "Enabled" } },
  });
}

export function platform(omit?: string) {
  const metadata = { name: "operator", namespace: "hypershift" };
  if (omit !== "account") new k8s.core.v1.ServiceAccount("account", { metadata });
  new k8s.rbac.v1.Role("role", { metadata, rules: [] });
  new k8s.rbac.v1.RoleBinding("binding", {
    metadata,
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "Role", name: "operator" },
    subjects: [{ kind: "ServiceAccount", ...metadata }],
  });
  const image = `quay.io/hypershift/hypershift-operator@sha256:${"a".repeat(64)}`;
  const containers = [{ name: "operator", image, command: ["/usr/bin/hypershift-operator"] }];
  new k8s.apps.v1.Deployment("operator", {
    metadata,
    spec: { selector: {}, template: { spec: { serviceAccountName: "operator", containers } } },
  });
  new authorization.RoleDefinition("custom", {
    scope: SUBSCRIPTION,
    roleName: "custom",
    permissions: [{ actions: ["Microsoft.Network/*"] }],
  });
  new storage.BlobContainer("backups", {
    resourceGroupName: "backups",
    accountName: "backups",
    publicAccess: "None",
  });
  new azuread.Application("application", { displayName: "dns" });
}
