/**
 * The engine decides when a document is written, but only the program can use azure-native's login, and whatever it
 * gives a provider as an input is stored. So the provider calls the program back on loopback, and the program writes.
 */
import { AsyncResource } from "node:async_hooks";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { RoleAssignment } from "@pulumi/azure-native/authorization";
import * as pulumi from "@pulumi/pulumi";
import { isRealUpdate } from "../pulumi/engine";
import { type Document, type Outcome, servedAt, writeDocument } from "./write-document";

interface Inputs extends Document {
  /** Where the program listens during this update. */
  readonly writer?: string;
}

/** Pulumi would serialize an import as a `require` of a path that the package does not export. */
const readDocument = servedAt;

/** Pulumi serializes this object into state, so its methods use nothing but globals. */
const provider: pulumi.dynamic.ResourceProvider<Inputs, Document> & { writers: Record<string, string> } = {
  writers: {},

  // The engine stores the inputs that this returns.
  async check(_old, { writer, ...inputs }) {
    if (writer) this.writers[inputs.url] = writer;
    return { inputs };
  },

  async diff(_id, old, next) {
    return {
      changes: old.url !== next.url || old.publicUrl !== next.publicUrl || old.content !== next.content,
    };
  },

  async read(id, stored) {
    const { url, publicUrl } = stored as Document;
    const props = { url, publicUrl, content: await readDocument(publicUrl) };
    return { id, props, inputs: { ...props } };
  },

  async create({ url, publicUrl, content }) {
    // A new role takes up to ten minutes to apply.
    const deadline = Date.now() + 10 * 60_000;
    for (let pause = 500; ; pause = Math.min(2 * pause, 30_000)) {
      const reply = await fetch(this.writers[url] ?? "", { method: "POST" });
      const { error, mayPass } = (await reply.json()) as Outcome;
      if (!error) return { id: url, outs: { url, publicUrl, content } };
      if (!mayPass || Date.now() > deadline) throw new Error(error);
      await new Promise((resume) => setTimeout(resume, pause));
    }
  },

  async update(_id, _old, next) {
    return { outs: (await this.create(next)).outs };
  },
};

export interface InPlaceBlobArgs extends Record<keyof Document, pulumi.Output<string>> {
  /** The stack's assignments of a role that may write it. */
  readonly writers: readonly RoleAssignment[];
}

/** A JSON blob that is overwritten with an Entra token, so that readers never miss it. It goes with its account. */
export function inPlaceBlob(name: string, args: InPlaceBlobArgs, parent: pulumi.Resource): pulumi.Resource {
  const { writers, ...document } = args;
  const grantees = writers.map(({ principalId, principalType }) => ({ principalId, principalType }));
  const server = isRealUpdate() ? createServer().unref() : undefined;
  const writer =
    server &&
    pulumi
      .output({ document, grantees })
      .apply((known) => listen(server, () => writeDocument(known.document, known.grantees, parent)));
  class InPlaceBlob extends pulumi.dynamic.Resource {}
  const opts = { parent, dependsOn: [...writers] };
  const blob = new InPlaceBlob(
    provider,
    name,
    { ...document, ...(writer && { writer }) },
    opts,
    "hypershift-azure",
    "Blob",
  );
  blob.urn.apply(() => void server?.close());
  return blob;
}

/** Returns an address that no other process can guess. Its callers learn only how the write went. */
async function listen(server: Server, write: () => Promise<Outcome>): Promise<string> {
  const path = `/${randomUUID()}`;
  // Bound, because the Automation API keeps a program's runtime in its asynchronous context.
  const answer = AsyncResource.bind(async (response: ServerResponse) => {
    const outcome = await write().catch((error: unknown) => ({ error: String(error) }));
    response.end(JSON.stringify(outcome));
  });
  server.on("request", (request, response) => {
    response.setHeader("connection", "close");
    if (request.url === path) void answer(response);
    else response.writeHead(404).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`;
}
