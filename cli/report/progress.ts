/** Progress goes to standard error, so that standard output holds the result alone. */
import { MARKS, printable } from "./text";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;
/** A log gets a line this often, which shows that a long step is alive. */
const HEARTBEAT_MS = 15_000;
const CLEAR_LINE = "\r\x1b[K";

export interface Outcome {
  readonly ok: boolean;
  readonly detail?: string;
}

/**
 * Runs `work` under a live line, and leaves one that says how it went and how long it took.
 * `work` may call `update` with what it is doing now. `outcome` rates its result; a throw is a failure.
 */
export async function step<Result>(
  title: string,
  work: (update: (detail: string) => void) => Promise<Result>,
  outcome: (result: Result) => Outcome = () => ({ ok: true }),
): Promise<Result> {
  const { stderr } = process;
  const started = Date.now();
  let detail = "";
  const describe = (text = ""): string =>
    printable(`${title}${text && `: ${text}`} (${((Date.now() - started) / 1000).toFixed(1)} s)`);
  const draw = (): void => {
    const frame = SPINNER[Math.floor((Date.now() - started) / FRAME_MS) % SPINNER.length];
    const live = `  ${frame} ${describe(detail)}`.slice(0, (stderr.columns || Infinity) - 1);
    stderr.write(stderr.isTTY ? CLEAR_LINE + live : `  … ${describe(detail)}\n`);
  };
  const timer = setInterval(draw, stderr.isTTY ? FRAME_MS : HEARTBEAT_MS).unref();
  let ended: Outcome = { ok: false };
  try {
    const result = await work((text) => (detail = text));
    ended = outcome(result);
    return result;
  } finally {
    clearInterval(timer);
    const mark = ended.ok ? MARKS.passed : MARKS.failed;
    stderr.write(`${stderr.isTTY ? CLEAR_LINE : ""}  ${mark} ${describe(ended.detail)}\n`);
  }
}
