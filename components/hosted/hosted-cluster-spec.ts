import * as pulumi from "@pulumi/pulumi";
import { canonicalId } from "../../model/azure/resource-id";
import { releaseOf } from "../../model/openshift/versions";
import type { IdentityRefs } from "../identity/cluster-identities";
import type { WithInputs } from "../../model/schema/shapes";
import type { AzureContext } from "../azure/context";
import { mapValues, unlessEmpty } from "../../model/schema/objects";
import { DEFAULT_HOST_PREFIX } from "../../model/upstream/hypershift";
import type { AzurePlatformSpec, HostedClusterSpec, VaultKey } from "../../model/upstream/specs";
import type { ClusterObjects } from "./cluster-objects";
import type { HostedClusterRefs } from "./hosted-cluster";
import { parseKeyUrl } from "../../model/cluster/control-plane/rules";
import { servicesOf } from "../../model/cluster/control-plane/services";
import type { HostedClusterSettings } from "../../model/cluster/control-plane/settings";

type Spec = WithInputs<HostedClusterSpec>;
export type SpecInputs = HostedClusterRefs & {
  readonly azure: AzureContext;
  readonly objects: ClusterObjects;
};

/** Outputs stay at the leaves, so that a first preview and the policy pack see all the rest. */
export function hostedClusterSpec(settings: HostedClusterSettings, refs: SpecInputs): Spec {
  const { topology, oauth, capabilities, etcdStorage, placement, proxy, monitoring } = settings;
  const { clusterName: name, externalDnsDomain, network, publicZone, objects } = refs;
  return {
    release: { image: releaseOf(settings.release).image },
    infraID: refs.infraId,
    issuerURL: refs.issuer.url,
    serviceAccountSigningKey: objects.signingKey,
    pullSecret: objects.pullSecret,
    sshKey: objects.sshKey,
    additionalTrustBundle: objects.trustBundle,
    platform: { type: "Azure", azure: azurePlatform(settings, refs) },
    dns: {
      baseDomain: publicZone.domain,
      publicZoneID: publicZone.zone.id,
      privateZoneID: network.privateZoneId,
    },
    networking: {
      networkType: "OVNKubernetes",
      clusterNetwork: [
        {
          cidr: network.clusterCidr,
          hostPrefix: network.hostPrefix === DEFAULT_HOST_PREFIX ? undefined : network.hostPrefix,
        },
      ],
      serviceNetwork: [{ cidr: network.serviceCidr }],
      apiServer: unlessEmpty({ allowedCIDRBlocks: allowedRanges(settings, refs) }),
    },
    services: servicesOf({ name, topology, oauth, externalDnsDomain }),
    etcd: {
      managementType: "Managed",
      managed: {
        storage: {
          type: "PersistentVolume",
          persistentVolume: { size: etcdStorage.size, storageClassName: etcdStorage.storageClass },
        },
      },
    },
    secretEncryption: secretEncryption(refs),
    controllerAvailabilityPolicy: settings.availability,
    fips: settings.fips,
    capabilities: unlessEmpty({
      enabled: unlessEmpty(capabilities.enabled),
      disabled: unlessEmpty(capabilities.disabled),
    }),
    configuration: proxy && {
      proxy: { ...proxy, noProxy: unlessEmpty(proxy.noProxy)?.join(","), trustedCA: objects.trustBundle },
    },
    imageContentSources: unlessEmpty(
      Object.entries(settings.imageMirrors).map(([source, mirrors]) => ({ source, mirrors })),
    ),
    autoscaling: unlessEmpty(settings.autoscaler),
    nodeSelector: unlessEmpty(placement.nodeSelector),
    tolerations: unlessEmpty(placement.tolerations),
    labels: unlessEmpty(placement.labels),
    monitoring: unlessEmpty({
      metricsSet: monitoring?.metricsSet,
      metricsForwarding:
        monitoring?.forward === undefined ? undefined : { mode: monitoring.forward ? "Forward" : "None" },
    }),
  };
}

function allowedRanges(
  { apiAllowedCidrs, topology }: HostedClusterSettings,
  { network }: SpecInputs,
): string[] | undefined {
  if (apiAllowedCidrs.length === 0 || topology !== "Public") return unlessEmpty(apiAllowedCidrs);
  const nodes = pulumi.output(network.egressAddresses ?? []);
  const ranges = nodes.apply((addresses) => [
    ...new Set([...apiAllowedCidrs, ...addresses.map((address) => `${address}/32`)]),
  ]);
  // The provider takes an Output anywhere, though the spec's type allows one only at a leaf.
  return ranges as unknown as string[];
}

function azurePlatform(
  { topology, privateLink }: HostedClusterSettings,
  refs: SpecInputs,
): WithInputs<AzurePlatformSpec> {
  const { azure, network, nodeIdentityId } = refs;
  const { kms: _inSecretEncryption, ...identities } = refs.identities;
  const canonical = (id: pulumi.Input<string>): pulumi.Output<string> => pulumi.output(id).apply(canonicalId);
  return {
    cloud: azure.cloud,
    location: azure.location,
    subscriptionID: azure.subscriptionId,
    tenantID: azure.tenantId,
    resourceGroup: network.resourceGroup,
    vnetID: canonical(network.vnetId),
    subnetID: canonical(network.subnetId),
    securityGroupID: canonical(network.securityGroupId),
    azureAuthenticationConfig: {
      azureAuthenticationConfigType: "WorkloadIdentities",
      workloadIdentities: workloadIdentitiesOf(identities),
    },
    // A 4.21 operator has no such field.
    topology: refs.operator?.version?.startsWith("4.21") ? undefined : topology,
    private:
      topology === "Public"
        ? undefined
        : {
            type: "PrivateLink",
            privateLink: {
              natSubnetID: privateLink?.natSubnetId,
              additionalAllowedSubscriptions: unlessEmpty(privateLink?.additionalAllowedSubscriptions),
            },
          },
    containerRegistry:
      nodeIdentityId === undefined
        ? undefined
        : { credentials: { type: "ManagedIdentity", managedIdentity: { resourceID: nodeIdentityId } } },
  };
}

export function workloadIdentitiesOf(
  identities: Omit<IdentityRefs, "kms">,
): Record<string, { clientID: pulumi.Input<string> }> {
  return mapValues(identities, ({ clientId }: { clientId: pulumi.Input<string> }) => ({
    clientID: clientId,
  }));
}

/** `backupKey` is deprecated, but until its status names an active key, a cluster has no other way to read old data. */
function secretEncryption({ etcdKey, identities, objects }: SpecInputs): Spec["secretEncryption"] {
  if (etcdKey.type === "aescbc")
    return {
      type: "aescbc",
      aescbc: objects.etcdKey && { activeKey: objects.etcdKey, backupKey: objects.previousEtcdKey },
    };
  const keyAt = (url: pulumi.Input<string>): WithInputs<VaultKey> => {
    const { keyVaultName, keyName, keyVersion } = pulumi.output(url).apply(parseKeyUrl);
    return { keyVaultName, keyName, keyVersion };
  };
  return {
    type: "kms",
    kms: {
      provider: "Azure",
      azure: {
        activeKey: keyAt(etcdKey.keyUrl),
        backupKey: etcdKey.previousKeyUrl ? keyAt(etcdKey.previousKeyUrl) : undefined,
        // A 5.0 operator has no such field.
        keyVaultType: etcdKey.isHsm ? "ManagedHSM" : undefined,
        workloadIdentity: { clientID: identities.kms?.clientId ?? "" },
      },
    },
  };
}
