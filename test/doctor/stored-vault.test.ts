import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadIntent } from "../../cli/doctor/intent";
import { PulumiReader } from "../../cli/doctor/systems/pulumi";
import { configOf, ROOT } from "../support/sandbox";
import { stackOf } from "./support";

test("a vault and a key that release 0.1.0 stored count as deployed, in the stored key version", async () => {
  const checkpoint = readFileSync(join(ROOT, "test/fixtures/stored-state/checkpoint.json"), "utf8");
  const stack = await stackOf(configOf("test/fixtures/stored-state/stack.yaml"));
  const reader = new PulumiReader({ run: async () => checkpoint } as any, stack, "dev");
  const state = await reader.resources();
  const { graph } = await loadIntent(stack, reader, state, {});

  const planned = graph.resources.filter(({ type }) => /:(Vault|Key)$/.test(type));
  expect(planned.map(({ urn }) => state.some((stored) => stored.urn === urn))).toEqual([true, true]);
  const [keyUrl] = /(?<="keyUriWithVersion":")[^"]+/.exec(checkpoint)!;
  expect(planned[1]!.outputs).toMatchObject({ keyUriWithVersion: keyUrl });
}, 60_000);
