/**
 * The stand-ins read these facts from the product's own tables, so no rehearsal would show a mistake in one.
 * The values here are copied from openshift/hypershift at 3ee9615.
 */
import { expect, it } from "vitest";
import { all, build, devConfig, NAT_SUBNET, one } from "../support/stack";

/** From cmd/infra/azure/identities.go, by the identity's name. */
const ACCOUNTS = [
  "cloud-provider kube-system:azure-cloud-provider",
  "control-plane-operator kube-system:control-plane-operator",
  "disk openshift-cluster-csi-drivers:azure-disk-csi-driver-controller-sa",
  "disk openshift-cluster-csi-drivers:azure-disk-csi-driver-node-sa",
  "disk openshift-cluster-csi-drivers:azure-disk-csi-driver-operator",
  "file openshift-cluster-csi-drivers:azure-file-csi-driver-controller-sa",
  "file openshift-cluster-csi-drivers:azure-file-csi-driver-node-sa",
  "file openshift-cluster-csi-drivers:azure-file-csi-driver-operator",
  "image-registry openshift-image-registry:cluster-image-registry-operator",
  "image-registry openshift-image-registry:registry",
  "ingress openshift-ingress-operator:ingress-operator",
  "kms kube-system:kms-provider",
  "network openshift-cloud-network-config-controller:cloud-network-config-controller",
  "node-pool-mgmt kube-system:capi-provider",
];

it("federates upstream's service accounts, for upstream's audience", async () => {
  const management = {
    externalDns: { domain: "hcp.example.com" },
    privateLink: { resourceGroup: "mgmt", natSubnet: { type: "existing", id: NAT_SUBNET } },
  };
  const run = await build(
    devConfig({ release: "5.0.0", topology: "Private", encryption: { type: "kms" } }, management),
  );
  const federated = all(run, "FederatedIdentityCredential")
    .filter(({ name }) => name.startsWith("demo."))
    .map(({ name, inputs }) => `${name.split(".")[1]} ${inputs.subject} ${inputs.audiences}`);
  expect(federated.sort()).toEqual(
    ACCOUNTS.map((line) => `${line.replace(" ", " system:serviceaccount:")} openshift`),
  );
});

// From api/hypershift/v1beta1/hostedcluster_types.go.
it("puts the signing key, and the one before it, under the entries that the operator reads", async () => {
  const run = await build(devConfig({ issuer: { signingKey: { generation: 2, stage: "sign" } } }));
  expect(Object.keys(one(run, "Secret", "demo.signing-key").inputs.data).sort()).toEqual([
    "key",
    "old-key.pub",
  ]);
});
