import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { onTestFinished } from "vitest";
import { folderWith, ROOT } from "./support";

export const git = (...args: string[]) =>
  execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
    encoding: "utf8",
  });

/** Returns the commit's ID. */
export function commitAll(): string {
  git("add", "--all", "--", ".", ":!node_modules");
  git("commit", "--quiet", "--no-gpg-sign", "--message", "Deploy");
  return git("rev-parse", "HEAD").trim();
}

/** Commits these files in a new repository, and works there for the rest of the test. */
export function commit(files: Record<string, string>, folder = "."): string {
  process.chdir(folderWith(files));
  onTestFinished(() => process.chdir(ROOT));
  git("init", "--quiet");
  const id = commitAll();
  process.chdir(folder);
  return id;
}

export const edit = (file: string, from: string, to: string) =>
  writeFileSync(file, readFileSync(file, "utf8").replace(from, to));
