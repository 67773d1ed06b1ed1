/** What the stand-in's services have in common. One server plays every Azure host. */
import type { IncomingHttpHeaders } from "node:http";
import type { Properties } from "../../testing/values";

export interface Call {
  readonly method: string;
  /** The URL as it would be on Azure. */
  readonly url: URL;
  /** The URL's path, decoded. */
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

export interface Reply {
  readonly status: number;
  readonly headers?: Record<string, string>;
  /** Sent as JSON unless it is a Buffer. */
  readonly body?: unknown;
  /** The error with which an accepted write is to end. */
  readonly pollingFailure?: { readonly code: string; readonly message: string };
}

/** An error as Azure reports it. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function refuseIf(broken: unknown, status: number, code: string, message: string): void {
  if (broken) throw new Refusal(status, code, message);
}

export function jsonBody({ body }: Call): Properties {
  try {
    return JSON.parse(body.toString() || "{}") as Properties;
  } catch {
    throw new Refusal(400, "InvalidRequestContent", "The request content is not valid JSON.");
  }
}

/** Where the stand-in at `base` answers for an Azure URL: the host becomes the first segment of the path. */
export function localUrl(base: string, azureUrl: string): string {
  if (azureUrl.startsWith(`${base}/`)) return azureUrl;
  const { host, pathname, search } = new URL(azureUrl);
  return `${base}/${host}${pathname}${search}`;
}
