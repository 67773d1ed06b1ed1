import { expect, test } from "vitest";
import { realPlugins, useDeployment } from "../support/sandbox";
import { devConfig, NAT_SUBNET } from "../support/stack";

const NOW = "--skip-preview";
const deployment = useDeployment();

// A real provider would wait out the stack's timeout of an hour.
test.skipIf(realPlugins)(
  "a protected cluster that can never come up loses its protection in an up that fails, and is destroyed",
  async () => {
    const { sandbox } = deployment;
    const privateLink = { resourceGroup: "mgmt", natSubnet: { type: "existing", id: NAT_SUBNET } };
    const config = (cluster: object) => devConfig({ topology: "Private", ...cluster }, { privateLink });

    // Leaves the state that 0.1.0 leaves for this topology on 4.22: a protected cluster whose wait failed.
    sandbox.controllers.faults.neverAvailable = true;
    expect((await deployment.run("up", config({ release: "5.0.0" }), NOW)).ok).toBe(false);
    sandbox.controllers.faults.neverAvailable = false;
    const protectedUrns = async () =>
      ((await deployment.stack.export()).deployment.resources ?? [])
        .filter(({ protect }: any) => protect)
        .map(({ urn }) => urn);
    expect(await protectedUrns()).toContainEqual(expect.stringMatching(/v1beta1:HostedCluster::demo$/));

    const unprotected = config({ release: "4.22.9", deletionProtection: false });
    expect((await deployment.run("up", unprotected, NOW)).ok).toBe(false);
    expect(sandbox.controllers.complaints.join()).toContain("Route has no host");
    expect(await protectedUrns()).toEqual([]);

    expect((await deployment.run("destroy", unprotected, NOW)).ok).toBe(true);
    expect(deployment.prerequisites.leftovers()).toEqual([]);
  },
);
