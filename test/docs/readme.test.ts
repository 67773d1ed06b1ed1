import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Tokens } from "marked";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { planInProcess } from "../cli/support";
import { PAGES, ROOT, snippetsOf, tokensOf } from "./pages";

const read = (file: string) => readFileSync(join(ROOT, file), "utf8");
const blockIn = (language: string) =>
  snippetsOf("README.md").find((snippet) => snippet.language === language)!.text;

it("lists every page in its last table", () => {
  const listed = tokensOf<Tokens.Table>("README.md", "table").at(-1)!.raw;
  expect(PAGES.filter((page) => page !== "README.md" && !listed.includes(`](${page})`))).toEqual([]);
});

it("shows the config that `npm start` runs", () =>
  expect(parse(blockIn("yaml"))).toEqual(parse(read("Pulumi.dev.yaml"))));

it("shows what `plan` prints for it", async () => {
  const { stdout } = await planInProcess([]);
  // The last part is the rehearsal's, which needs the engine.
  const parts = blockIn("text")
    .split(/\n *…\n/)
    .slice(0, -1);
  expect(parts.length).toBeGreaterThan(1);
  for (const part of parts) expect(stdout).toContain(part);
});
