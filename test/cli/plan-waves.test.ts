import { spawnSync } from "node:child_process";
import { appendFileSync, chmodSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { beforeEach, describe, expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { skipUnless } from "../support/reference";
import { commit, commitAll, edit } from "./repository";
import { folderWith, planInProcess, planJson, ROOT, runCommand } from "./support";

const TEAM = "22222222-0000-4000-8000-000000000000";
const HUB = "11111111-0000-4000-8000-000000000000";
const stack = (config: object) => stringify({ config: { "azure-native:location": "eastus", ...config } });
const clusterStack = (name: string, own: object, top: object = {}) =>
  stack({ platform: { stack: "hub" }, clusters: { [name]: own }, ...top });
const SMALL = {
  "Pulumi.yaml": `name: hypershift-azure
runtime: nodejs
main: index.ts
config:
  hypershift-azure:profiles:
    value:
      dev: { release: 4.22.10, nodePools: { w: { machineConfigs: { pods: { file: pods.yaml } } } } }
      staging: { release: 4.22.8 }
      prod: { release: 4.22.9 }
`,
  "index.ts": `module.exports = require(${JSON.stringify(join(ROOT, "index.ts"))});`,
  "package-lock.json": "{}",
  "README.md": "",
  "pods.yaml":
    "apiVersion: machineconfiguration.openshift.io/v1\nkind: KubeletConfig\nmetadata:\n  name: pods\nspec:\n  kubeletConfig:\n    maxPods: 100\n",
  "Pulumi.hub.yaml": stack({
    "azure-native:subscriptionId": HUB,
    dns: { baseDomain: "example.com" },
    management: { name: "hub" },
  }),
  "Pulumi.lab.yaml": clusterStack("lab", { profile: "dev" }, { pullSecret: { secure: "v1:first" } }),
  "Pulumi.shop.yaml": clusterStack(
    "shop",
    { profile: "prod", ownZone: true },
    { "azure-native:subscriptionId": TEAM },
  ),
};
const FLEET = {
  ...SMALL,
  "Pulumi.trial.yaml": clusterStack("trial", { profile: "staging" }),
  "Pulumi.bare.yaml": clusterStack("bare", { release: "4.22.9" }),
};
const WAVES = ["--waves", "dev", "staging"];

async function stacksOf(...args: string[]): Promise<Record<string, any>> {
  const { problems, stacks } = await planJson([...args, ...WAVES]);
  expect(problems).toEqual([]);
  return Object.fromEntries(stacks.map(({ name, ...rest }: any) => [name, rest]));
}
async function changes(...args: string[]) {
  const changed = Object.entries(await stacksOf(...args)).filter(([, { changed }]) => changed);
  return Object.fromEntries(changed.map(([name, { reasons }]) => [name, reasons.join()]));
}
const everyStack = (reason: string) => ({ hub: reason, lab: reason, shop: reason });

describe("a stack has changed", () => {
  it.for<[string, () => unknown, Record<string, string>]>([
    [
      "not for a comment, another file, or a setting that moves out of its profile",
      () => {
        appendFileSync("Pulumi.hub.yaml", "# A comment.\n");
        appendFileSync("README.md", "Text.\n");
        edit("Pulumi.yaml", "{ release: 4.22.9 }", "{}");
        edit("Pulumi.shop.yaml", "profile: prod", "profile: prod\n      release: 4.22.9");
      },
      {},
    ],
    [
      "with its profile, or a file that its profile names",
      () => [edit("Pulumi.yaml", "4.22.9", "4.22.11"), edit("pods.yaml", "100", "200")],
      { shop: "config,resources", lab: "resources" },
    ],
    [
      "with a secret that is set again, or its environments",
      () => [
        edit("Pulumi.lab.yaml", "v1:first", "v1:second"),
        appendFileSync("Pulumi.hub.yaml", "environment: [a]\n"),
      ],
      { lab: "secrets", hub: "config" },
    ],
    [
      "with its platform's output",
      () => appendFileSync("Pulumi.hub.yaml", "  tags: { team: blue }\n"),
      { ...everyStack("resources,platform"), hub: "config,resources" },
    ],
    [
      "with the lock file and the program",
      () => [appendFileSync("package-lock.json", "\n"), appendFileSync("index.ts", "\n")],
      everyStack("program,packages"),
    ],
    [
      "when it is new",
      () => writeFileSync("Pulumi.trial.yaml", FLEET["Pulumi.trial.yaml"]),
      { trial: "new" },
    ],
  ])("%s", async ([, change, expected]) => {
    commit(SMALL);
    change();
    expect(await changes("--base", "HEAD")).toEqual(expected);
  });

  it("when a change that an unfinished run may have deployed is reverted", async () => {
    const deployed = commit(SMALL);
    edit("pods.yaml", "100", "200");
    const unfinished = commitAll();
    edit("pods.yaml", "200", "100");
    expect(await changes("--deployed", unfinished, deployed)).toEqual({ lab: "resources" });
  });

  it("and needs an approval, when a revision is gone", async () => {
    commit(SMALL);
    const unknown = { reasons: ["unplanned"], needsApproval: true };
    expect(await stacksOf("--deployed", "0".repeat(40))).toMatchObject({ lab: unknown, shop: unknown });
  });
});

describe("the approval", () => {
  it("covers a cluster that leaves production, and a stack with any cluster outside the early profiles", async () => {
    commit(SMALL);
    edit("Pulumi.shop.yaml", "profile: prod", "profile: staging\n      release: 4.22.9");
    edit("Pulumi.lab.yaml", "  clusters:\n", "  clusters:\n    other: { profile: prod }\n");
    expect(await stacksOf("--base", "HEAD")).toMatchObject({
      shop: { profiles: ["staging"], wave: 3, needsApproval: true },
      lab: { profiles: ["dev", "prod"], wave: 3, needsApproval: true },
    });
  });

  it("spares a platform that serves only early profiles, but not one whose clusters are unknown", async () => {
    commit(SMALL);
    expect((await stacksOf("--stack", "hub", "lab")).hub).toMatchObject({ wave: 0, needsApproval: false });
    expect((await stacksOf("--stack", "hub")).hub).toMatchObject({ wave: 0, needsApproval: true });
  });
});

describe("the workflows' scripts", () => {
  beforeEach((context) => skipUnless(context, !spawnSync("jq", ["--version"]).error, "needs jq on PATH"));

  const stepsOf = (file: string, job: string): any[] =>
    parse(readFileSync(join(ROOT, "template/.github/workflows", file), "utf8")).jobs[job].steps;
  const step = (words: string) =>
    [...stepsOf("merge.yaml", "plan"), ...stepsOf("stack.yaml", "pulumi")].find(({ name }) =>
      name?.includes(words),
    );

  /** Runs a step as GitHub does. A stand-in for `gh` and `npm` prints `reply`, and notes its arguments. */
  async function run(words: string, reply: unknown, env: object = {}) {
    const standIn = `#!/bin/sh\nprintf '%s\\n' "$@" > arguments\ncat reply\n`;
    const dir = folderWith({ gh: standIn, npm: standIn, reply: JSON.stringify(reply), output: "" });
    for (const name of ["gh", "npm"]) chmodSync(join(dir, name), 0o755);
    const { code } = await runCommand("bash", ["-eo", "pipefail", "-c", step(words).run], dir, {
      PATH: dir + delimiter + process.env.PATH,
      GITHUB_OUTPUT: "output",
      GITHUB_STEP_SUMMARY: "summary",
      ...env,
    });
    const lines = (name: string) => readFileSync(join(dir, name), "utf8").split("\n").filter(Boolean);
    return {
      code,
      args: lines("arguments"),
      outputs: Object.fromEntries(lines("output").map((line) => line.split("="))),
    };
  }

  /** Gives the step the real output of `plan`, for the arguments that the step passes. */
  async function waves(COMMITS: string, ALL = "") {
    const env = { COMMITS, ALL, EARLY_PROFILES: "dev staging" };
    const { args } = await run("into waves", { stacks: [] }, env);
    expect(args.splice(0, 4)).toEqual(["run", "-s", "plan", "--"]);
    const plan = JSON.parse((await planInProcess(args)).stdout);
    const { code, outputs } = await run("into waves", plan, env);
    expect(code).toBe(0);
    return { plan, outputs };
  }

  it("put every stack in its wave on the first run, and then only those that changed", async () => {
    const deployed = commit(FLEET);
    const all = {
      platforms: '["hub"]',
      "gated-platforms": '["hub"]',
      first: '["lab"]',
      second: '["trial"]',
      production: '["bare","shop"]',
    };
    const { plan, outputs } = await waves("");
    expect(outputs).toEqual(all);
    expect(plan.stacks).toMatchObject([
      { name: "hub", isPlatform: true, profiles: [], subscriptionId: HUB },
      { name: "bare", isPlatform: false, profiles: [null], subscriptionId: null },
      { name: "lab", profiles: ["dev"] },
      { name: "shop", profiles: ["prod"], subscriptionId: TEAM },
      { name: "trial" },
    ]);

    edit("Pulumi.yaml", "4.22.9", "4.22.11");
    const next = await waves(`${deployed} ${deployed}`);
    expect(next.outputs).toEqual({
      platforms: "[]",
      "gated-platforms": "[]",
      first: "[]",
      second: "[]",
      production: '["shop"]',
    });
    const byHand = await run("into waves", next.plan, { ALL: "true", EARLY_PROFILES: "dev staging" });
    expect(byHand.outputs).toEqual(all);
  });

  it("find the commits since the last success, in the order in which their runs last started", async () => {
    const ran = (head_sha: string, day: number, conclusion: string, event = "push") => ({
      head_sha,
      conclusion,
      event,
      run_started_at: `2026-01-0${day}T00:00:00Z`,
    });
    const [rejected, rerun] = [ran("c", 5, "failure"), ran("a", 6, "cancelled")];
    const found = async (...workflow_runs: object[]) => (await run("last commit", { workflow_runs })).outputs;
    expect(
      await found(
        ran("fork", 7, "success", "pull_request"),
        rejected,
        ran("b", 4, "success"),
        ran("x", 3, "failure"),
        rerun,
      ),
    ).toEqual({ last: "b", commits: "a c b" });
    expect(await found(ran("b", 4, "success"))).toEqual({ last: "b", commits: "b" });
    expect(await found(rejected)).toEqual({ last: "", commits: "" });
  });

  it.for<[string, object, number]>([
    ["has reviewers", { protection_rules: [{ type: "required_reviewers" }] }, 0],
    ["has reviewers", { protection_rules: [{ type: "branch_policy" }] }, 1],
    ["has failed", { jobs: ["success", "skipped", null].map((conclusion) => ({ conclusion })) }, 0],
    ["has failed", { jobs: [{ conclusion: "success" }, { name: "lab", conclusion: "failure" }] }, 1],
    ["has failed", { jobs: [{ name: "lab", conclusion: "cancelled" }] }, 1],
  ])("check what %s, in %j", async ([words, reply, code]) =>
    expect((await run(words, reply)).code).toBe(code),
  );
});
