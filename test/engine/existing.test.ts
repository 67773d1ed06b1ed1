/** Settings that no example has, since they need upstream's files. */
import { expect, test } from "vitest";
import { referencePath } from "../support/reference";
import { crdFlags, needsSandbox, rehearse, withStackFile } from "../support/sandbox";
import { devConfig, NSG, VNET } from "../support/stack";

test("a rendered operator, backups, a hub, and an existing namespace, subnet, issuer and identities go up and down", async (context) => {
  needsSandbox(context);
  const management = {
    name: "mgmt",
    namespaces: ["clusters"],
    issuerUrl: "https://hub.example.com",
    operator: {
      type: "rendered",
      manifests: { file: referencePath("hypershift/cli/install-resources.yaml") },
    },
    externalDns: { domain: "hcp.example.com" },
    etcdBackup: {},
  };
  const config = devConfig(
    { network: { hub: { vnetId: `${VNET}-hub` }, egress: { type: "natGateway" } } },
    management,
    {
      key: { secure: "stands for an encrypted key" },
    },
  );
  config.clusters.brought = {
    release: "4.22.0",
    namespace: "team",
    nodePools: { workers: {} },
    network: { type: "existingSubnet", subnetId: `${VNET}/subnets/nodes`, securityGroupId: NSG },
    issuer: { type: "existing", url: "https://oidc.example.com", signingKey: { secrets: { 1: "key" } } },
    identities: { workloadIdentities: { file: referencePath("hypershift/cli/workload-identities.json") } },
  };

  const { code, steps, problems } = await withStackFile(config, (file) =>
    rehearse("--config", file, ...crdFlags("4.22")),
  );
  expect(problems).toEqual([]);
  expect(steps.map(({ name, ok }: any) => [name, ok])).toEqual(
    ["up", "trust", "preview", "destroy"].map((name) => [name, true]),
  );
  expect(code).toBe(0);
});
