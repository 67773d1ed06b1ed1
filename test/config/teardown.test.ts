/** Settings that 0.1.0 accepts and that cannot work are refused, but never so that a deployed stack is trapped. */
import { describe, expect, it } from "vitest";
import { Cluster, HostedCluster, NodePool, Platform } from "../../components";
import { runProgram } from "../../testing";
import type { Config } from "../support/sandbox";
import {
  all,
  attempt,
  build,
  devConfig,
  NAT_SUBNET,
  problemsOf,
  PULL_SECRET,
  succeeded,
} from "../support/stack";

const privateLink = { resourceGroup: "mgmt", natSubnet: { type: "existing", id: NAT_SUBNET } } as const;
const backup = {
  issuerUrl: "https://hub.example.com",
  operator: { version: "4.22", techPreview: true },
  etcdBackup: {},
} as const;
const stalled = { workers: { machineConfigs: { mine: "{apiVersion: v1, kind: Pod, metadata: {name: a}}" } } };
const CASES: [string, Config, Config][] = [
  ["clusters.demo.topology", { topology: "PublicAndPrivate" }, { privateLink }],
  ["clusters.demo.nodePools.workers.machineConfigs.mine", { nodePools: stalled }, {}],
  ["management.etcdBackup", {}, backup],
];

describe.for(CASES)("in a stack's config, %s", ([path, cluster, management]) => {
  it("is refused while it is protected, with the way to remove it", async () => {
    const run = await attempt(devConfig(cluster, management));
    expect(problemsOf(run)).toEqual([
      { path: `hypershift-azure:${path}`, message: expect.stringMatching(/deletionProtection to false/) },
    ]);
  });

  it("is a warning in the up that lifts the protection", async () => {
    const run = await build(devConfig({ ...cluster, deletionProtection: false }, management));
    expect(run.warnings).toContainEqual(
      expect.stringMatching(`${path}: .*only because \\S*deletionProtection is false`),
    );
    expect(run.resources.filter(({ options }) => options.protect)).toEqual([]);
  });
});

it("the stack's other clusters stay protected and manageable meanwhile", async () => {
  const config = devConfig(
    { topology: "PublicAndPrivate", deletionProtection: false },
    { privateLink, ...backup },
  );
  config.clusters.other = { release: "4.22.9" };
  expect(problemsOf(await attempt(config))).toEqual([
    expect.objectContaining({
      message: expect.stringContaining("set management.deletionProtection to false"),
    }),
  ]);
  config.management.deletionProtection = false;
  expect(
    all(await build(config), "HostedCluster")
      .map(({ name, options }) => [name, !!options.protect])
      .sort(),
  ).toEqual([
    ["demo", false],
    ["other", true],
  ]);
});

it("no other refusal gives way", async () => {
  const run = await attempt(
    devConfig({ topology: "PublicAndPrivate", deletionProtection: false, proxy: {} }, { privateLink }),
  );
  expect(problemsOf(run).map(({ path }: any) => path)).toEqual(["hypershift-azure:clusters.demo.proxy"]);
});

describe("in a program", () => {
  const place = { location: "eastus", dns: { baseDomain: "example.com", resourceGroup: "shared" } };
  const programs = {
    "Platform(hub).management.etcdBackup": (deletionProtection?: boolean) =>
      new Platform("hub", { ...place, management: { name: "hub", ...backup, deletionProtection } }),
    "Cluster(demo).topology": (deletionProtection?: boolean) =>
      new Cluster("demo", {
        platform: new Platform("hub", { ...place, management: { name: "hub", privateLink } }),
        release: "4.22.9",
        pullSecret: PULL_SECRET,
        topology: "PublicAndPrivate",
        deletionProtection,
      }),
    "HostedCluster(alone).topology": (deletionProtection?: boolean) => {
      const platform = new Platform("hub", { ...place, management: { name: "hub" } });
      const common = { release: "4.22.9", pullSecret: PULL_SECRET };
      const { issuer, network, etcdKey, identities } = new Cluster("demo", { platform, ...common });
      return new HostedCluster("alone", {
        ...{ ...common, issuer, network, deletionProtection, azure: platform.azure, etcdKey: etcdKey.ref },
        ...{ clusterName: "alone", infraId: "alone", publicZone: platform.publicZone },
        identities: { ...identities.refs, controlPlaneOperator: { clientId: "id" } } as any,
        topology: "Private",
        privateLink: { natSubnetId: NAT_SUBNET },
      });
    },
    "NodePool(alone).machineConfigs.mine": (deletionProtection?: boolean) => {
      const cluster = { clusterName: "demo", namespace: "clusters", release: "4.22.9", subnetId: NAT_SUBNET };
      return new NodePool("alone", {
        ...stalled.workers,
        poolName: "workers",
        cluster: { ...cluster, deletionProtection },
      });
    },
  };

  it.for(Object.entries(programs))(
    "%s is refused until deletionProtection is false",
    async ([path, program]) => {
      expect(problemsOf(await runProgram(() => void program()))).toEqual([
        { path, message: expect.stringMatching(/deletionProtection to false/) },
      ]);
      const { warnings } = succeeded(await runProgram(() => void program(false)));
      expect(warnings.filter((warning) => warning.startsWith(`${path}: `))).toHaveLength(1);
    },
  );
});
