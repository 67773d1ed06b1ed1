import { expect, test } from "vitest";
import { AzureNativeAdapter } from "../../sandbox/azure/adapters/azure-native";
import { inGroup, outcome, useAzure } from "../support/azure";

const sandbox = useAzure();
const OTHER = "bbbbbbbb-0000-4000-8000-000000000002";
const WRITE = { preview: false, timeoutSeconds: 0 };

test("a provider creates and updates in its own subscription, and deletes by the stored ID", async () => {
  const own = new AzureNativeAdapter(sandbox.azure.url, {});
  const other = new AzureNativeAdapter(sandbox.azure.url, { subscriptionId: OTHER });
  const target = { urn: "", type: "azure-native:network:NetworkSecurityGroup", name: "nsg" };
  const inputs = { resourceGroupName: "group", networkSecurityGroupName: "nsg", location: "eastus" };
  const stored = { ...target, inputs, ...(await own.create(target, inputs, WRITE)) };
  expect(await outcome(other.create(target, inputs, WRITE))).toBe("ResourceGroupNotFound");
  expect(await outcome(other.update(stored, inputs, WRITE))).toBe("ResourceGroupNotFound");
  await other.delete(stored);
  expect(sandbox.azure.get(stored.id)).toBeUndefined();
});

test("a subnet takes no security group of another subscription", async () => {
  const { id } = sandbox.azure.seed(
    `/subscriptions/${OTHER}/resourceGroups/net/providers/Microsoft.Network/networkSecurityGroups/nsg`,
  );
  const vnet = sandbox.azure.seed(inGroup("Network/virtualNetworks/vnet"));
  const properties = { addressPrefix: "10.0.0.0/24", networkSecurityGroup: { id } };
  await expect(sandbox.put(`${vnet.id}/subnets/nodes`, { properties })).rejects.toThrow(
    "another subscription",
  );
});
