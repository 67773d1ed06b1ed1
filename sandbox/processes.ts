/** Child processes and folders that are gone afterwards, however this process ends. */
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const LOOPBACK = "127.0.0.1";
const START_LIMIT_MS = 180_000;
const POLL_MS = 100;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Kills the child's whole group once the pipe from us closes, which it does even if we are killed outright. */
const TETHER = '(read _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" 3<&-';

/** The sandbox could not be set up; the message says why and what to do. */
export class SandboxError extends Error {}

export interface ProcessOptions {
  readonly env?: NodeJS.ProcessEnv;
  readonly cwd?: string;
  readonly input?: string;
  readonly onOutput?: (text: string, isError: boolean) => void;
}

export interface RunningProcess {
  /** Standard output and error so far. */
  output(): string;
  /** The exit code, or -1 after a signal. */
  readonly exited: Promise<number>;
  signal(signal: NodeJS.Signals): void;
  stop(): Promise<void>;
}

const cleanUps = new Set<() => void>();

function cleanUpAll(): void {
  for (const cleanUp of [...cleanUps].reverse()) cleanUp();
}

function exitOn(signal: (typeof SIGNALS)[number]): void {
  process.exit(128 + constants.signals[signal]);
}

/** Runs `action` once: when the returned function is called, or else when this process ends. */
function atExit(action: () => void): () => void {
  const listen = (method: "on" | "off"): void => {
    process[method]("exit", cleanUpAll);
    for (const signal of SIGNALS) process[method](signal, exitOn);
  };
  const cleanUp = (): void => {
    if (!cleanUps.delete(cleanUp)) return;
    action();
    if (cleanUps.size === 0) listen("off");
  };
  if (cleanUps.size === 0) listen("on");
  cleanUps.add(cleanUp);
  return cleanUp;
}

export function temporaryFolder(): { path: string; remove: () => void } {
  const path = mkdtempSync(join(tmpdir(), "hypershift-azure-"));
  return { path, remove: atExit(() => rmSync(path, { recursive: true, force: true, maxRetries: 5 })) };
}

export function startProcess(
  command: string,
  args: readonly string[],
  { env, cwd, input, onOutput }: ProcessOptions = {},
): RunningProcess {
  const child = spawn("/bin/sh", ["-c", TETHER, "sh", command, ...args], {
    env,
    cwd,
    detached: true,
    stdio: ["pipe", "pipe", "pipe", "pipe"],
  });
  let output = "";
  const collect = (text: string, isError = true): void => {
    output += text;
    onOutput?.(text, isError);
  };
  child.stdout?.setEncoding("utf8").on("data", (text: string) => collect(text, false));
  child.stderr?.setEncoding("utf8").on("data", collect);
  child.stdin?.on("error", () => undefined).end(input);
  const kill = atExit(() => killGroup(child.pid));
  child.on("exit", kill).on("error", (error) => collect(error.message));
  const exited = new Promise<number>((resolve) => child.on("close", (code) => resolve(code ?? -1)));
  return {
    output: () => output,
    exited,
    signal: (signal) => void child.kill(signal),
    stop: async () => {
      kill();
      await exited;
    },
  };
}

function killGroup(pid: number | undefined): void {
  try {
    if (pid) process.kill(-pid, "SIGKILL");
  } catch {
    // The group has ended by itself.
  }
}

/** Listens on a free loopback port. Closing also ends the open connections. */
export async function listen(server: Server): Promise<{ port: number; close: () => Promise<void> }> {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => sockets.add(socket.on("close", () => sockets.delete(socket))));
  await new Promise<void>((resolve, reject) => server.once("error", reject).listen(0, LOOPBACK, resolve));
  const close = (): Promise<void> =>
    new Promise((resolve) => {
      server.close(() => resolve());
      for (const socket of sockets) socket.destroy();
    });
  return { port: (server.address() as AddressInfo).port, close };
}

export async function freePort(): Promise<number> {
  const { port, close } = await listen(createServer());
  await close();
  return port;
}

/** Polls until `probe` gives something truthy. A probe that throws counts as not yet. */
export async function waitUntil<T>(
  what: string,
  probe: () => T | Promise<T>,
  owner?: RunningProcess,
): Promise<NonNullable<T>> {
  let ended = false;
  void owner?.exited.then(() => (ended = true));
  for (const deadline = Date.now() + START_LIMIT_MS; !ended && Date.now() < deadline; await sleep(POLL_MS)) {
    const result = await Promise.resolve()
      .then(probe)
      .catch(() => undefined);
    if (result) return result;
  }
  const lastWords = owner?.output().trim().split("\n").slice(-5).join("\n") ?? "";
  throw new SandboxError(`Gave up waiting for ${what}.\n${lastWords}`.trim());
}
