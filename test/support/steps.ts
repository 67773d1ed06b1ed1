import { beforeEach, type RunnerTask, test } from "vitest";

const testsIn = (task: RunnerTask): RunnerTask[] => ("tasks" in task ? task.tasks.flatMap(testsIn) : [task]);

/**
 * Gives a `test` for those that change a shared deployment in a way that later tests build on.
 * When `-t` leaves such a step out, it is still taken before any later test of the enclosing file or `describe`.
 * Call this after `useDeployment`. A step that is caught up on runs without the hooks of its own `describe`.
 */
export function useSteps() {
  const pending: ((() => unknown) | undefined)[] = [];
  const owner = crypto.randomUUID();
  beforeEach(async ({ task }) => {
    const tests = testsIn(task.file);
    for (const { mode, meta } of tests.slice(0, tests.indexOf(task))) {
      const index = (meta as Record<string, number>)[owner];
      if (mode !== "skip" || index === undefined) continue;
      const [take] = pending.splice(index, 1, undefined);
      await take?.();
    }
  });
  return (name: string, take: () => unknown) =>
    test(name, { meta: { [owner]: pending.push(take) - 1 } }, take);
}
