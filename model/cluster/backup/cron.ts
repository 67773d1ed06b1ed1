/** Cron expressions as Velero reads them, with robfig/cron's standard parser and in UTC. */
import { Cron } from "croner";

export const HOUR_MS = 3_600_000;
const NAME = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|sun|mon|tue|wed|thu|fri|sat";
const VALUE = `(\\d{1,2}|${NAME})`;
const ITEM = `((\\*|${VALUE}-${VALUE})(/\\d{1,2})?|${VALUE})`;
/** It leaves out what croner reads and Velero does not: seconds, years, `L`, `W` and `#`. */
const FIVE_FIELDS = new RegExp(`^${ITEM}(,${ITEM})*( ${ITEM}(,${ITEM})*){4}$`, "i");
const SOME_MONDAY = new Date("2024-01-01T00:00:00Z");
/** More than the hours of a week. */
const RUNS_TO_COMPARE = 200;

const parsed = (schedule: string): Cron => new Cron(schedule, { utcOffset: 0 });

export function cronError(schedule: string): string | undefined {
  const form = "write it like `0 2 * * *`: minute, hour, day, month and weekday, in UTC";
  if (!FIVE_FIELDS.test(schedule)) return `is not a cron expression; ${form}`;
  if (/(^|[,-])0?7/.test(schedule.split(" ")[4] ?? ""))
    return "has the weekday 7, which Velero rejects; write Sunday as 0";
  try {
    return nextRun(schedule, SOME_MONDAY) ? undefined : "names a date that never comes; correct the day";
  } catch {
    return `has a value out of range; ${form}`;
  }
}

export function nextRun(schedule: string, after: Date): Date | undefined {
  return parsed(schedule).nextRun(after) ?? undefined;
}

/** The longest time between two runs. Of several runs within an hour, it counts one. */
export function longestGapHours(schedule: string): number {
  const runs = parsed(schedule.replace(/^\S+/, "0")).nextRuns(RUNS_TO_COMPARE, SOME_MONDAY).map(Number);
  return Math.max(...runs.map((run, index) => run - (runs[index - 1] ?? run))) / HOUR_MS;
}
