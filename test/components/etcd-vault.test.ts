import * as pulumi from "@pulumi/pulumi";
import { expect, it } from "vitest";
import { EtcdKey } from "../../components/hosted/etcd-key";
import { mocks, runProgram } from "../../testing";
import { all, one, succeeded } from "../support/stack";

const etcdKey = (tags?: Record<string, string>) =>
  new EtcdKey("demo", {
    type: "kms",
    generation: 2,
    azure: { location: "eastus", tags },
    resourceGroup: "keys",
    clusterName: "demo",
  });

it("gives a key 15 tags and the vault all, and names those left off once", async () => {
  const tags = Object.fromEntries(Array.from({ length: 17 }, (_, index) => [`tag${index + 1}`, "value"]));
  const run = succeeded(await runProgram(() => void etcdKey(tags)));
  const templates = all(run, "Deployment").map(({ inputs }) => inputs.properties.template);
  expect(templates.map(({ resources }) => Object.keys(resources[0].tags).length)).toEqual([15, 15]);
  expect(one(run, "Vault").inputs.tags).toEqual(tags);
  expect(run.warnings).toEqual([expect.stringMatching(/15 tags.*: tag16, tag17$/)]);
});

it("shows the vault and its keys in a first preview, which imports nothing and warns of nothing", async () => {
  const run = succeeded(await runProgram(() => void etcdKey(), { preview: true }));
  expect(one(run, "Vault").inputs.properties.enableRbacAuthorization).toBe(true);
  expect(all(run, "Key").map(({ inputs, options }) => [inputs.keyName, options.import])).toEqual([
    ["etcd-1", undefined],
    ["etcd-2", undefined],
  ]);
  expect(run.warnings).toEqual([]);
});

it("gives its key's URL under Pulumi's own mock monitor, where an import is a read", async () => {
  await pulumi.runtime.setMocks(mocks, "project", "dev", false);
  const { keyUrl } = etcdKey().ref as any;
  expect(await keyUrl.promise()).toMatch(/^https:\/\/kv-demo-\w+.vault.azure.net\/keys\/etcd-2\/\w{32}$/);
});
