import { afterEach, expect, test } from "vitest";
import { inGroup, useAzure } from "../support/azure";
import { backupConfig } from "../support/backup";
import { doctor, passes, resetSubscription, said, systemsOn } from "./support";

const sandbox = useAzure();
const workspaceId = inGroup("OperationalInsights/workspaces/logs");
const SUBNET = inGroup("Network/virtualNetworks/hub/subnets/workers");
const networkRules = { subnetIds: [SUBNET] };
const config = backupConfig(
  { release: "5.0.0", encryption: { type: "kms", networkRules }, diagnostics: { workspaceId } },
  { operator: { version: "5.1" }, backup: { storage: { networkRules } } },
);
const seedEndpoints = (...services: string[]) =>
  sandbox.azure.seed(SUBNET, { properties: { serviceEndpoints: services.map((service) => ({ service })) } });
afterEach(() => resetSubscription(sandbox.azure));

test("names a missing workspace, service endpoint and resource provider", async () => {
  seedEndpoints("Microsoft.Sql", "Microsoft.Storage");
  sandbox.azure.subscription.providers["Microsoft.Insights"] = "NotRegistered";
  const result = await doctor(config, systemsOn(sandbox.azure));
  expect(said(result, "brought")).toContain(`${workspaceId} does not exist`);
  expect(said(result, "providers")).toContain("Microsoft.Insights is NotRegistered");
  expect(said(result, "service-endpoints")).toMatch(
    /no service endpoint for Microsoft.KeyVault\n.* Microsoft.Sql Microsoft.Storage Microsoft.KeyVault/,
  );
});

test("passes once they are there", async () => {
  seedEndpoints("Microsoft.KeyVault", "Microsoft.Storage.Global");
  sandbox.azure.seed(workspaceId);
  const result = await doctor(config, systemsOn(sandbox.azure));
  expect(passes(result)).toEqual(expect.arrayContaining(["service-endpoints", "providers"]));
  expect(said(result, "brought")).not.toContain(workspaceId);
});
