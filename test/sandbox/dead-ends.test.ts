/** The stand-in controllers stall on what we would deploy for a refused config, and on nothing that we accept. */
import { expect, it } from "vitest";
import { configDeadEnd, controlPlaneDeadEnd, poolDeadEnd } from "../../sandbox/hypershift/dead-ends";
import { all, build, devConfig, NAT_SUBNET, one, readConfig } from "../support/stack";

const privateLink = { resourceGroup: "mgmt", natSubnet: { type: "existing", id: NAT_SUBNET } };
const holding = (kind: string) => ({
  nodePools: {
    workers: {
      machineConfigs: {
        mine: `{apiVersion: machineconfiguration.openshift.io/v1, kind: ${kind}, metadata: {name: a}}`,
      },
    },
  },
});

it.for([
  [{ topology: "Private", externalDns: false }, /no host/],
  [{ topology: "PublicAndPrivate", externalDns: false, release: "5.0.0" }, /port 6443/],
  [holding("ImageTagMirrorSet"), /unsupported config type: ImageTagMirrorSet/],
  [{ topology: "Private", externalDns: false, release: "5.0.0", ...holding("KubeletConfig") }, undefined],
  [{ topology: "PublicAndPrivate" }, undefined],
] as const)("%j stalls with %s", async ([settings, expected]) => {
  const management = { privateLink, externalDns: { domain: "hcp.example.com" } };
  const run = await build(devConfig({ ...settings, deletionProtection: false }, management));
  const [cluster, pool] = ["HostedCluster", "NodePool"].map((kind) => one(run, kind).inputs);
  const client: any = { get: async () => all(run, "ConfigMap")[0]?.inputs };
  const deadEnd = controlPlaneDeadEnd(cluster) ?? poolDeadEnd(cluster) ?? (await configDeadEnd(client, pool));
  expect(deadEnd).toEqual(expected && expect.stringMatching(expected));
  expect(readConfig(devConfig(settings, management)).problems).toHaveLength(deadEnd ? 1 : 0);
});
