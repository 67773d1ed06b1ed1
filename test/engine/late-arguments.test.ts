import { join } from "node:path";
import { expect, test } from "vitest";
import { HOSTED_CLUSTER } from "../../sandbox/cluster/kinds";
import { errorsOf, ROOT, stepsOf, useDeployment } from "../support/sandbox";

const d = useDeployment({ project: join(ROOT, "test/fixtures/late-arguments") });
const PROXY = "http://proxy-that-is-a-secret.example.com:3128";

test("a cluster whose arguments are Outputs comes up after their resources, and goes before them", async () => {
  const run = async (command: "up" | "preview" | "destroy", ...flags: string[]) => {
    const result = await d.stack[command](...flags);
    expect(result.ok, errorsOf(result) || result.output).toBe(true);
    d.runs.push(result);
    return result;
  };
  await d.sandbox.kubeconfig([]);
  await d.sandbox.controllers.installOperator();
  await d.stack.configure({
    config: { "late-arguments:proxy": PROXY },
    secretKeys: ["late-arguments:proxy"],
  });
  await run("up");
  const { spec } = await d.object(HOSTED_CLUSTER, "demo");
  expect(spec.platform.azure.vnetID).toMatch(/\/resourceGroups\/net\/.*\/spoke$/);
  expect(spec.configuration.proxy.httpProxy).toBe(PROXY);
  await d.expectHidden({ PROXY });

  const { resources = [] } = (await d.stack.export()).deployment;
  const vnet = resources.find(({ urn }) => urn.endsWith("VirtualNetwork::spoke"))!;
  const users = resources.filter(
    ({ urn, custom, inputs }) =>
      custom &&
      urn.includes("index:Cluster") &&
      /\/resourceGroups\/net\b|"spoke"/i.test(JSON.stringify(inputs)),
  );
  expect(users.map(({ type }) => type.split(":").at(-1))).toEqual(
    expect.arrayContaining(["Subnet", "VirtualNetworkLink", "RoleAssignment", "HostedCluster"]),
  );
  expect(users.filter(({ dependencies }) => !dependencies?.includes(vnet.urn)).map(({ urn }) => urn)).toEqual(
    [],
  );

  expect(stepsOf(await run("preview"))).toEqual([]);
  await run("destroy", "--skip-preview");
  expect(d.sandbox.azure.list()).toEqual([]);
});
