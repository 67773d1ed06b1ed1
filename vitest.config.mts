import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { SkipCounter } from "./test/support/skips.mts";

const MINUTE = 60_000;
/** These run `plan` in process, which patches the Pulumi SDK and the module loader, so each file is isolated. */
const COMMANDS = ["test/{cli,docs,examples}/*.test.ts"];
const QUICK_RUNNER = fileURLToPath(new URL("test/support/quick-runner.cjs", import.meta.url));

export default defineConfig({
  test: {
    // The default leaves one core idle, which is half of a small machine.
    maxWorkers: Math.min(availableParallelism(), 8),
    // Tests talk to loopback only, and extra certificates triple the time that Node.js takes to start.
    env: { NODE_EXTRA_CA_CERTS: "" },
    testTimeout: 2 * MINUTE,
    hookTimeout: 2 * MINUTE,
    reporters: ["default", ...(process.env.GITHUB_ACTIONS ? ["github-actions"] : []), new SkipCounter()],
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: ["test/engine/**", "test/first-run/**", ...COMMANDS],
          // Loading the Pulumi SDKs anew for each file would take longer than the tests.
          isolate: false,
        },
      },
      { extends: true, test: { name: "commands", include: COMMANDS } },
      // These two start the real Pulumi engine and real API servers.
      {
        extends: true,
        test: { name: "first-run", include: ["test/first-run/*.test.ts"], testTimeout: 15 * MINUTE },
      },
      {
        extends: true,
        test: {
          name: "engine",
          include: ["test/engine/**/*.test.ts"],
          globalSetup: "test/support/programs.ts",
          env: {
            GOGC: "400",
            NODE_OPTIONS: process.env.REAL_PLUGINS ? "" : `--require ${JSON.stringify(QUICK_RUNNER)}`,
          },
          maxConcurrency: 2,
          testTimeout: 15 * MINUTE,
          hookTimeout: 15 * MINUTE,
        },
      },
    ],
  },
});
