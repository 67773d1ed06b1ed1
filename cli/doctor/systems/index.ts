/** The ways out of this process. Tests give their own. */
import { execFile } from "node:child_process";
import { Resolver } from "node:dns/promises";
import { promisify } from "node:util";
import type { HttpClient } from "@azure/core-rest-pipeline";
import { DefaultAzureCredential, type TokenCredential } from "@azure/identity";
import type { CloudFacts } from "../../../model/upstream/clouds";

export interface RunExtras {
  /** For its standard input, which is the only way to hand it a secret. */
  readonly input?: string;
  /** Further environment variables. */
  readonly env?: NodeJS.ProcessEnv;
  /** In place of `limitMs`. */
  readonly timeout?: number;
}

export interface Systems {
  credential(cloud: CloudFacts, tenantId: string | undefined): TokenCredential;
  /** For Azure, Entra and the issuers. The Azure SDK's own when absent. */
  readonly httpClient?: HttpClient;
  /** From the public DNS. */
  nameServers(domain: string): Promise<string[]>;
  /** What the program prints. It rejects with what the program complained of. */
  run(program: "pulumi" | "az", args: readonly string[], cwd: string, extras?: RunExtras): Promise<string>;
  readonly env: NodeJS.ProcessEnv;
  /** A file or its content, in place of the stack's and the ambient kubeconfig. */
  readonly kubeconfig?: string;
  /** For each call, its retries included. */
  readonly limitMs: number;
}

const MAX_OUTPUT_BYTES = 2 ** 29;

export function liveSystems({ kubeconfig, limitMs }: Pick<Systems, "kubeconfig" | "limitMs">): Systems {
  return {
    kubeconfig,
    limitMs,
    env: process.env,
    credential: ({ authority }, tenantId) =>
      new DefaultAzureCredential({ authorityHost: authority, tenantId }),
    nameServers: (domain) => new Resolver({ timeout: limitMs, tries: 1 }).resolveNs(domain),
    run: (program, args, cwd, extras) =>
      runCommand(program, args, {
        cwd,
        timeout: limitMs,
        ...extras,
        env: { ...process.env, ...extras?.env },
      }),
  };
}

export async function runCommand(
  program: string,
  args: readonly string[],
  { input, ...options }: RunExtras & { cwd: string; timeout: number },
): Promise<string> {
  try {
    const running = promisify(execFile)(program, args, { ...options, maxBuffer: MAX_OUTPUT_BYTES });
    // A program that fails before it has read its input reports that itself.
    running.child.stdin?.on("error", () => undefined).end(input);
    return (await running).stdout;
  } catch (error) {
    const { code, killed, stderr = "" } = error as { code?: string; killed?: boolean; stderr?: string };
    if (code === "ENOENT") throw new Error(`${program} is not on PATH`);
    if (killed) throw new Error(`${program} did not answer within ${options.timeout / 1000} s`);
    throw new Error(/^error: (.*)/im.exec(stderr)?.[1] ?? `${program} failed`);
  }
}
