import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

/** Imports run one way: `files` may import nothing whose path matches `regex`. */
const forbid = (files, regex, message) => ({
  files,
  rules: { "no-restricted-imports": ["error", { patterns: [{ regex, message }] }] },
});
const folders = (...names) => `^(\\.\\.?/)+(${names.join("|")})(/|$)`;
const tooling = ["cli", "sandbox", "testing"];

export default defineConfig(
  { ignores: ["dist", ".sandbox", "policy/dist"] },
  js.configs.recommended,
  tseslint.configs.strict,
  {
    rules: {
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }],
    },
  },
  {
    files: ["**/*.ts"],
    ignores: ["test/**"],
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  {
    files: ["test/**"],
    rules: { "@typescript-eslint/no-explicit-any": "off", "@typescript-eslint/no-non-null-assertion": "off" },
  },
  {
    files: ["**/*.cjs"],
    languageOptions: { sourceType: "commonjs", globals: { process: "readonly" } },
    rules: { "@typescript-eslint/no-require-imports": "off" },
  },
  forbid(["index.ts", "config/**"], folders("policy", ...tooling), "`pulumi up` loads no tooling."),
  forbid(["components/**"], folders("config", "policy", ...tooling), "The library stands alone."),
  forbid(
    ["components/{hosted,identity,management,network,settings,support,workloads}/**"],
    folders("cluster", "platform", "platform-from-stack", "config", "policy", ...tooling),
    "The library stands alone, and its parts know nothing of what composes them.",
  ),
  forbid(["components/checks/**"], "^@pulumi/|^\\.\\./(?!upstream/)", "Checks are pure and use only facts."),
  forbid(["model/upstream/**"], "^@pulumi/|^\\.\\./", "Facts depend on nothing."),
  forbid(
    ["policy/**"],
    `${folders("config", ...tooling)}|^(\\.\\./)+components(?!/(upstream|checks)/)`,
    "The policy pack takes only facts and pure checks.",
  ),
  forbid(
    ["testing/**"],
    folders("config", "policy", "cli", "sandbox"),
    "Users' unit tests load only the mocks.",
  ),
  forbid(["sandbox/**"], folders("cli"), "The commands use the sandbox, not the other way round."),
);
