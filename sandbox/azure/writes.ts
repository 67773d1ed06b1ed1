/** The log of writes, and the faults that can be put in their way. */
import { subscriptionScopeOf } from "../../model/azure/resource-id";
import { Refusal, refuseIf, type Reply } from "./http";
import { idParts } from "./ids";

export interface Write {
  readonly method: "PUT" | "DELETE";
  readonly id: string;
  /** 0 while the write is under way. */
  status: number;
}

export interface Fault {
  /** Which of the matching writes fails first, counting from 1. */
  readonly nth?: number;
  readonly method?: Write["method"];
  readonly id?: RegExp;
  readonly status?: number;
  readonly code?: string;
  readonly times?: number;
  /** Applies the write and then fails, as when a reply is lost. */
  readonly after?: boolean;
  /** Accepts a network resource's PUT, and fails the operation that the caller then polls. */
  readonly polled?: boolean;
}

const CODES: Readonly<Record<number, string>> = {
  403: "AuthorizationFailed",
  409: "Conflict",
  429: "TooManyRequests",
};

/** For identities and their federated credentials, in one subscription. Source: Entra's documentation. */
const IDENTITY_PUTS_PER_SECOND = 2;

export class WriteLog {
  readonly writes: Write[] = [];
  onWrite?: (write: Write) => void | Promise<void>;
  /** Off by default, as it adds seconds to every `up`. */
  throttlesIdentities = false;
  private identityPuts: { subscription: string; time: number }[] = [];
  private faults: { fault: Fault; seen: number }[] = [];

  fail(fault: Fault): void {
    this.faults.push({ fault, seen: 0 });
  }

  clearFaults(): void {
    this.faults = [];
  }

  async record(method: Write["method"], id: string, apply: () => Reply | Promise<Reply>): Promise<Reply> {
    const write: Write = { method, id, status: 0 };
    this.writes.push(write);
    const fault = this.faultFor(write);
    try {
      await this.onWrite?.(write);
      if (this.throttlesIdentities) this.throttle(write);
      const status = fault?.status ?? 500;
      const code = fault?.code ?? CODES[status] ?? "InternalServerError";
      const message = `A fault was injected into ${method} ${id}.`;
      if (fault && !fault.polled) {
        if (fault.after) await apply();
        throw new Refusal(status, code, message);
      }
      const reply = await apply();
      write.status = reply.status;
      return fault ? { ...reply, pollingFailure: { code, message } } : reply;
    } catch (error) {
      write.status = error instanceof Refusal ? error.status : 500;
      throw error;
    }
  }

  private throttle({ method, id }: Write): void {
    if (method !== "PUT" || !/^Microsoft\.ManagedIdentity\//i.test(idParts(id).type)) return;
    const put = { subscription: subscriptionScopeOf(id), time: Date.now() };
    this.identityPuts = this.identityPuts.filter(({ time }) => put.time - time < 1000);
    const recent = this.identityPuts.filter(({ subscription }) => subscription === put.subscription);
    const message = `The subscription allows ${IDENTITY_PUTS_PER_SECOND} writes of identities a second.`;
    refuseIf(recent.length >= IDENTITY_PUTS_PER_SECOND, 429, "TooManyRequests", message);
    this.identityPuts.push(put);
  }

  private faultFor({ method, id }: Write): Fault | undefined {
    const matching = this.faults.filter(
      ({ fault }) => (fault.method ?? method) === method && (fault.id?.test(id) ?? true),
    );
    for (const entry of matching) entry.seen++;
    return matching.find(({ fault: { nth = 1, times = 1 }, seen }) => seen >= nth && seen < nth + times)
      ?.fault;
  }
}
