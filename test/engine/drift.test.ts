/** What Azure, the cluster and a newer provider do beside a deployed stack. Each test can run alone. */
import { afterEach, expect, test } from "vitest";
import { RESOURCE_TYPES } from "../../model/azure/resource-id";
import { TYPES } from "../../sandbox/azure";
import { AZURE_TYPES } from "../../model/azure/resource-types";
import { keepCountingLinks, leaveClusterResources } from "../support/leftovers";
import { stepsOf, useDeployment } from "../support/sandbox";
import { devConfig, VNET } from "../support/stack";

const NOW = "--skip-preview";
const config = devConfig({ network: { hub: { vnetId: VNET }, egress: { type: "natGateway" } } });
config.clusters.leaving = { ...devConfig().clusters.demo, deletionProtection: false };
const deployment = useDeployment({ config });

const find = (type: string, part: string) => deployment.inAzure(type).find(({ id }) => id.includes(part));

function change({ id, ...body }: any, properties: object) {
  deployment.sandbox.azure.seed(id, { ...body, properties: { ...body.properties, ...properties } });
}

const versions = new Map(Object.values(AZURE_TYPES).map((type) => [type, type.apiVersion]));
afterEach(() => versions.forEach((apiVersion, type) => Object.assign(type, { apiVersion })));

test("a refresh under a newer provider restores real drift, and leaves alone what others wrote", async () => {
  const { azure } = deployment.sandbox;
  const account = () => find(RESOURCE_TYPES.storageAccount, "/demo-");
  const subnet = () => find(RESOURCE_TYPES.subnet, "/demo-");
  const scanner = { tenantId: azure.tenantId, resourceId: "/providers/Microsoft.Security/datascanners/any" };
  const networkAcls = { defaultAction: "Allow", resourceAccessRules: [scanner] };
  const serviceEndpoints = [{ service: "Microsoft.Storage" }];
  change(account(), { networkAcls });
  change(subnet(), { serviceEndpoints });
  change(azure.get(VNET), { addressSpace: { addressPrefixes: ["10.200.0.0/16"] } });
  for (const type of versions.keys()) Object.assign(type, { apiVersion: "2099-01-01" });

  azure.remove(find(TYPES.assignment, "/demo-nsg-").id);
  change({ ...find(TYPES.natGateway, "/demo-"), tags: { changed: "by hand" } }, {});

  expect(stepsOf(await deployment.up(undefined, NOW, "--refresh"))).toEqual([
    expect.stringMatching(/^create RoleAssignment demo\./),
    "update NatGateway demo",
  ]);
  expect(account().properties).toMatchObject({ networkAcls });
  expect(subnet().properties).toMatchObject({ serviceEndpoints });

  // The drift job's command, with a change in Azure that is not in the state yet.
  change(azure.get(VNET), { addressSpace: { addressPrefixes: ["10.201.0.0/16"] } });
  await deployment.preview(undefined, "--refresh", "--expect-no-changes");
});

test("one up removes a cluster that left resources in its subnet, and whose zone counts its link", async () => {
  const { azure } = deployment.sandbox;
  const group = find(TYPES.loadBalancer, "/leaving-").id.replace(/\/providers\/.*/, "");
  leaveClusterResources(azure, group, [find(RESOURCE_TYPES.subnet, "/leaving-").id]);
  keepCountingLinks(azure);
  await deployment.up(
    deployment.changed(({ clusters }) => delete clusters.leaving),
    NOW,
  );
  expect(azure.list().filter(({ id }) => id.includes("/leaving-"))).toEqual([]);
});
