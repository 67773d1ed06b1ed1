import { appendFileSync } from "node:fs";
import type { Reporter, TestModule } from "vitest/node";

/** Counts the tests that skipped themselves, by their reason, at the end of the output and in a GitHub job's summary. */
export class SkipCounter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]) {
    const results = modules.flatMap(({ children }) => [...children.allTests()].map((test) => test.result()));
    const reasons = results.flatMap((result) => (result.state === "skipped" && result.note) || []);
    const lines = [...new Set(reasons)].map(
      (reason) => `- ${reasons.filter((each) => each === reason).length}: ${reason}\n`,
    );
    const summary = `Skipped: ${reasons.length} of ${results.length} tests.\n${lines.join("")}\n`;
    if (reasons.length > 0) console.log(summary);
    if (process.env.GITHUB_STEP_SUMMARY) appendFileSync(process.env.GITHUB_STEP_SUMMARY, summary);
  }
}
