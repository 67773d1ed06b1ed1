/**
 * Each checkpoint is a state that release 0.1.0 wrote. If this fails, a user's next `up` would replace or delete
 * something: add an alias, or keep the name. `npm run stored-state` writes a checkpoint only where there is none.
 */
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { TYPES } from "../../sandbox/azure";
import type { Run } from "../../sandbox/stack";
import { edit } from "../doctor/support";
import { configOf, type Deployment, realPlugins, ROOT, stepsOf, useDeployment } from "../support/sandbox";

const FOLDERS = ["stored-state", "stored-state-2"];

const losses = (run: Run) => stepsOf(run).filter((step) => /^(replace|delete)/.test(step));

/** One resource a line, without what tells of the machine or the moment. */
async function writeCheckpoint(deployment: Deployment, file: string) {
  const { version, deployment: state } = (await deployment.stack.export()) as any;
  const dropped = ["sourcePosition", "stackTrace", "created", "modified", "managedFields"];
  const line = (value: unknown) =>
    JSON.stringify(value, (key, part) => (dropped.includes(key) ? undefined : part));
  const head = line({ version, deployment: { secrets_providers: state.secrets_providers, resources: [] } });
  writeFileSync(file, `${head.replace("[]", () => `[\n${state.resources.map(line).join(",\n")}\n]`)}\n`);
}

// The stand-in wrote the checkpoints, without the `__inputs` from which the real Kubernetes provider takes old inputs.
describe.skipIf(realPlugins).for(FOLDERS)("over the checkpoint in %s", (folder) => {
  const checkpoint = join(ROOT, "test/fixtures", folder, "checkpoint.json");
  // A preview reads the clusters' Secrets and tries its updates on the API server, so the objects have to exist.
  const deployment = useDeployment({ config: configOf(`test/fixtures/${folder}/stack.yaml`) });

  test("today's code previews no replacement or deletion, though a changed name would show", async () => {
    if (process.env.WRITE_STORED_STATE && !existsSync(checkpoint))
      await writeCheckpoint(deployment, checkpoint);
    await deployment.stack.manage("stack", "import", "--file", checkpoint);
    const run = await deployment.preview();
    expect(losses(run)).toEqual([]);
    expect(stepsOf(run).filter((step) => /^\w+ (Vault|Key) /.test(step))).toEqual([]);
    expect(stepsOf(run)).not.toContain("create HostedCluster open");

    if (folder !== "stored-state") return;
    const renamed = deployment.changed(({ clusters }) => (clusters.open.nodePools = { nodes: {} }));
    expect(losses(await deployment.preview(renamed))).toContain("delete NodePool open.workers");
  });

  if (folder !== "stored-state-2") return;
  test("an up takes the storage token out of the state", async () => {
    const { azure, folder: scratch } = deployment.sandbox;
    // The blobs' URLs name the port that the stand-in had then.
    const copy = join(scratch, "checkpoint.json");
    writeFileSync(copy, readFileSync(checkpoint, "utf8").replace(/http:\/\/127\.0\.0\.1:\d+/g, azure.url));
    await deployment.stack.manage("stack", "import", "--file", copy);
    // Azure chose the identities' client IDs, and the HostedCluster will name the stored ones.
    for (const { id, outputs } of JSON.parse(readFileSync(copy, "utf8")).deployment.resources) {
      if (outputs?.clientId) edit(azure, id, (identity) => (identity.clientId = outputs.clientId));
    }
    // Release 0.1.0 did not assign the deployer's role.
    for (const { id } of deployment.inAzure(TYPES.assignment))
      if (id.includes("/containers/")) azure.remove(id);
    // Nor did it write the guard's records.
    const client = await deployment.sandbox.management.client();
    for (const map of await client.list({ apiVersion: "v1", kind: "ConfigMap" }))
      if (map.metadata.annotations?.["hypershift-azure/attempted"])
        await client.delete({ ...map, apiVersion: "v1", kind: "ConfigMap" });
    const tokens = async () =>
      JSON.stringify(await deployment.stack.export("--show-secrets")).match(/eyJ[\w-]+\.eyJ/g) ?? [];
    expect(await tokens()).toHaveLength(2);

    expect(losses(await deployment.up(undefined, "--skip-preview"))).toEqual([]);
    expect(await tokens()).toEqual([]);
  });
});
