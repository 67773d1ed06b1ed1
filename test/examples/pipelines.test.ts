import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { folderWith, planJson, ROOT, runCommand } from "../cli/support";
import { skipUnless } from "../support/reference";

const EXAMPLES = join(ROOT, "examples/pipelines");
const WORKFLOWS = join(ROOT, "template/.github/workflows");
const workflow = (name: string) => parse(readFileSync(join(WORKFLOWS, name), "utf8"));

it("has workflows that actionlint accepts", async (context) => {
  skipUnless(context, !spawnSync("actionlint", ["-version"]).error, "needs actionlint on PATH");
  const repository = folderWith({});
  mkdirSync(join(repository, ".git"));
  cpSync(WORKFLOWS, join(repository, ".github/workflows"), { recursive: true });
  const { code, stdout, stderr } = await runCommand("actionlint", ["-verbose"], repository);
  expect({ code, stdout }).toEqual({ code: 0, stdout: "" });
  expect(stderr).toContain("Collected 4 YAML files");
});

it("lets no update start before the jobs ahead of it have ended, nor production before its approval", () => {
  const { jobs } = workflow("merge.yaml");
  const order = ["plan", "approve-platforms", "platforms", "first", "second", "approve", "production"];
  const ahead = (name: string): string[] =>
    [jobs[name].needs ?? []].flat().flatMap((other: string) => [other, ...ahead(other)]);
  expect(Object.keys(jobs)).toEqual(order);
  for (const [index, name] of order.entries())
    expect(new Set(ahead(name))).toEqual(new Set(order.slice(0, index)));
  for (const [gate, job] of [
    ["approve-platforms", "platforms"],
    ["approve", "production"],
  ] as const) {
    expect(jobs[gate].environment).toBe("production");
    expect(jobs[job].if).toContain(`needs.${gate}.result == 'success'`);
  }
});

it("gives the pull request's plan no credential", () => {
  const { plan } = workflow("pull-request.yaml").jobs;
  expect(plan.permissions).toEqual({ contents: "read" });
  expect(JSON.stringify(plan)).not.toMatch(/secrets\.|github\.token|"environment"/);
});

it("federates each environment that the workflows use, and needs only the waivers that it has", async () => {
  const dir = join(EXAMPLES, "identities");
  const [waived, bare] = await Promise.all([
    planJson(["--policy-pack-config", "policy.json"], dir),
    planJson([], dir),
  ]);
  expect([waived.problems, bare.problems.length]).toEqual([[], 4]);
  const used = ["pull-request.yaml", "merge.yaml", "drift.yaml"]
    .flatMap((name) => Object.values<any>(workflow(name).jobs))
    .flatMap((job) => (job.uses ? `repo:acme/fleet:environment:${job.with.environment}` : []));
  expect(new Set(waived.resources.flatMap(({ inputs }: any) => inputs.subject ?? []))).toEqual(new Set(used));
});
