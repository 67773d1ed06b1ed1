import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { isRealUpdate } from "../pulumi/engine";

/** As long as ccoctl retries a new custom role. */
const PATIENCE_MS = 120_000;
/** Each read may reach another replica, so one success proves little. */
const READS_IN_A_ROW = 8;
const PAUSE_MS = 400;
const CLOCK_SKEW_MS = 10_000;

/**
 * Resolves at once, unless Azure dates one of `writes` within this update: then, once `read` succeeds steadily.
 * It never fails: when its patience ends, the provider's own error says more.
 */
export function propagated<Args extends object>(
  writes: readonly pulumi.Output<string>[],
  args: pulumi.Output<Args>,
  read: (args: Args) => Promise<unknown>,
): pulumi.Output<void> {
  if (!isRealUpdate()) return pulumi.output(undefined);
  const start = Date.now() - CLOCK_SKEW_MS;
  return pulumi.all([pulumi.all([...writes]), args]).apply(async ([dates, known]) => {
    if (dates.some((date) => Date.parse(date) >= start)) await untilSteady(() => read(known as Args));
  });
}

async function untilSteady(read: () => Promise<unknown>): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  for (let successes = 0; Date.now() < deadline; await sleep(PAUSE_MS)) {
    successes = await read().then(
      () => successes + 1,
      () => 0,
    );
    if (successes === READS_IN_A_ROW) return;
  }
}
