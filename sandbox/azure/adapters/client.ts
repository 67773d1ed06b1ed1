import { setTimeout as sleep } from "node:timers/promises";
import { CLOUDS, cloudOfEnvironment, DEFAULT_CLOUD, type CloudFacts } from "../../../model/upstream/clouds";
import type { Properties } from "../../plugins/adapter";
import { localUrl, Refusal } from "../http";
import { accessToken } from "../tokens";

/** Only throttling is retried. The real providers also retry some conflicts, slowly; here those are to be seen. */
const THROTTLED_RETRIES = 3;

/** Azure accepted the write, but its operation failed or was not awaited. */
export class UnfinishedWrite extends Error {}

/** How an adapter talks to the stand-in. */
export class AzureClient {
  readonly cloud: CloudFacts;
  private readonly shutdown = new AbortController();

  constructor(
    private readonly base: string,
    { environment }: Properties,
  ) {
    this.cloud = CLOUDS[cloudOfEnvironment(String(environment)) ?? DEFAULT_CLOUD];
  }

  /** Aborts every request, under way or to come. Azure still carries out those that have reached it. */
  cancel(): void {
    this.shutdown.abort(new Error("context canceled"));
  }

  async send(
    method: string,
    url: string,
    headers: Record<string, string> = {},
    body?: string | Buffer,
  ): Promise<Response> {
    const authorization = `Bearer ${accessToken(new URL(url).origin)}`;
    for (let retries = 0; ; retries++) {
      const response = await fetch(localUrl(this.base, url), {
        method,
        headers: { authorization, ...headers },
        body,
        signal: this.shutdown.signal,
      });
      if (response.ok) return response;
      const text = await response.text();
      if (response.status !== 429 || retries === THROTTLED_RETRIES) throw refusalIn(response, text);
      await sleep(Number(response.headers.get("retry-after")) * 1000);
    }
  }

  async json(method: string, url: string, body?: unknown): Promise<Properties> {
    const response = await this.send(
      method,
      url,
      { "content-type": "application/json" },
      JSON.stringify(body),
    );
    const reply = JSON.parse((await response.text()) || "{}") as Properties;
    const operation = response.headers.get("azure-asyncoperation");
    if (!operation) return reply;
    try {
      // The stand-in's operations have ended by the first poll.
      const { error } = (await this.json("GET", operation)) as { error?: Refusal };
      if (error) throw new Error(`Code="${error.code}" Message="${error.message}"`);
      return await this.json("GET", url);
    } catch (error) {
      throw new UnfinishedWrite((error as Error).message);
    }
  }

  arm(method: string, id: string, apiVersion: string, body?: unknown): Promise<Properties> {
    const path = id.split("/").map(encodeURIComponent).join("/");
    return this.json(method, `${this.cloud.resourceManager}${path}?api-version=${apiVersion}`, body);
  }
}

function refusalIn({ status, headers }: Response, text: string): Refusal {
  const code = headers.get("x-ms-error-code") ?? "";
  const message = /"message":"(.*)"\}\}$|<Message>(.*)/.exec(text)?.slice(1).join("") ?? "";
  return new Refusal(status, code, `Status=${status} Code="${code}" Message="${message}"`);
}

export function unlessMissing<T>(request: Promise<T>): Promise<T | undefined> {
  return request.catch((error: unknown) => {
    if (error instanceof Refusal && error.status === 404) return undefined;
    throw error;
  });
}
