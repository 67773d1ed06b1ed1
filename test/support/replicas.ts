import { onTestFinished, vi } from "vitest";

/** Stops the clock until the test ends, so that the stand-in's replicas stay behind however slow the machine is. */
export function stopClock(at = Date.now()) {
  vi.setSystemTime(at);
  onTestFinished(() => void vi.useRealTimers());
}

export const letChangesSpread = () => stopClock(Date.now() + 10_000);
