import { beforeEach, expect, test } from "vitest";
import { azureAdapters } from "../../sandbox/azure/adapters";
import { inGroup, outcome, useAzure } from "../support/azure";

const sandbox = useAzure();
const KEY = inGroup("KeyVault/vaults/vault/keys/etcd");
beforeEach(() => {
  sandbox.azure.oldVaultApisRetired = true;
  sandbox.azure.seed(inGroup("KeyVault/vaults/vault"));
});

function create(type: string, inputs: object) {
  const adapter = (azureAdapters(sandbox.azure.url) as any)["azure-native"]({});
  const target = { urn: "", type: `azure-native:${type}`, name: "thing" };
  return outcome(adapter.create(target, { resourceGroupName: "group", ...inputs }, { preview: false }));
}

function deployKey(changes: object) {
  const key = { type: "Microsoft.KeyVault/vaults/keys", name: "vault/etcd", apiVersion: "2026-02-01" };
  const template = { $schema: "schema", contentVersion: "1.0.0.0", resources: [{ ...key, ...changes }] };
  return create("resources:Deployment", {
    deploymentName: "key",
    properties: { mode: "Incremental", template },
  });
}

test("after the retirement the provider creates a vault by a versioned token only, and a key by neither", async () => {
  const vault = { vaultName: "other", location: "eastus", properties: {} };
  expect(await create("keyvault:Vault", vault)).toBe("NoRegisteredProviderFound");
  expect(await create("keyvault/v20260201:Vault", vault)).toBe("ok");
  for (const type of ["keyvault:Key", "keyvault/v20260201:Key"])
    expect(await create(type, { vaultName: "vault", keyName: "etcd" })).toBe("NoRegisteredProviderFound");
});

test("a deployment writes in its template's API version, and takes text in brackets for an expression", async () => {
  expect(await deployKey({ apiVersion: "2024-11-01" })).toBe("DeploymentFailed");
  expect(await deployKey({ name: "etcd" })).toBe("InvalidTemplate");
  expect(await deployKey({ tags: { owner: "[team]" } })).toBe("InvalidTemplate");
  expect(sandbox.azure.get(KEY)).toBeUndefined();
  expect(await deployKey({ tags: { owner: "[[team]" } })).toBe("ok");
  expect(sandbox.azure.get(KEY)?.tags).toEqual({ owner: "[team]" });
});
