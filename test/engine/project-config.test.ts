import { join } from "node:path";
import { expect, it } from "vitest";
import { findProject } from "../../cli/stack/project";
import { readStack } from "../../cli/stack/stack";
import { folderWith } from "../cli/support";
import { startSandbox } from "../../sandbox";
import { errorsOf, needsSandbox, shareSandboxPrograms } from "../support/sandbox";

const PROFILES = "hypershift-azure:profiles";

it("gives a program the project's profiles as `plan` does, unless the stack has its own", async (context) => {
  needsSandbox(context);
  await shareSandboxPrograms();
  const project = findProject(
    folderWith({
      "Pulumi.yaml": `name: hypershift-azure
runtime: { name: nodejs, options: { typescript: false } }
main: index.js
config:
  ${PROFILES}:
    value:
      dev: &dev { release: 4.22.9, backup: {}, overrides: { channel: null } }
      prod: { <<: *dev, encryption: { secrets: { "1": key } } }
`,
      "index.js": `exports.profiles = require("@pulumi/pulumi").runtime.allConfig()["${PROFILES}"];`,
    }),
  );
  const sandbox = await startSandbox({ project });
  context.onTestFinished(sandbox.stop);
  const stack = await sandbox.stack("dev");
  for (const own of [undefined, { prod: { backup: null } }]) {
    await stack.configure({ config: own ? { [PROFILES]: JSON.stringify(own) } : {}, secretKeys: [] });
    expect(errorsOf(await stack.up("--skip-preview"))).toBe("");
    const seen = JSON.parse(await stack.manage("stack", "output", "profiles"));
    const { config } = readStack(project, join(project.dir, "Pulumi.dev.yaml"), "dev", {
      config: own && { [PROFILES]: own },
    });
    expect(seen).toEqual(JSON.parse(config[PROFILES]!));
    expect(Object.keys(seen)).toEqual(own ? ["prod"] : ["dev", "prod"]);
  }
});
