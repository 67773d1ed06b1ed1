/** What the language host and the providers share of gRPC. */
import * as grpc from "@grpc/grpc-js";
import { PluginInfo } from "@pulumi/pulumi/proto/plugin_pb";
import { Empty } from "google-protobuf/google/protobuf/empty_pb";
import { LOOPBACK } from "../processes";

/** The engine's own limit. A CRD passes gRPC's default. */
const MAX_MESSAGE_BYTES = 400 * 1024 * 1024;

export type Handlers = Record<string, (request: never) => unknown>;

export interface Service {
  readonly definition: grpc.ServiceDefinition;
  /** Methods that are left out answer "unimplemented", which the engine expects of older plugins. */
  readonly handlers: Handlers;
  /** The methods that answer with a stream. */
  readonly streams?: Record<string, grpc.handleServerStreamingCall<never, unknown>>;
}

/** An error with details that the engine reads. */
export class RpcError extends Error {
  constructor(
    message: string,
    readonly metadata: grpc.Metadata,
  ) {
    super(message);
  }
}

export async function serve({
  definition,
  handlers,
  streams,
}: Service): Promise<{ port: number; stop: () => void }> {
  const server = new grpc.Server({ "grpc.max_receive_message_length": MAX_MESSAGE_BYTES });
  const all: Handlers = { getPluginInfo: () => new PluginInfo(), cancel: () => new Empty(), ...handlers };
  const methods = Object.entries(all).map(([name, handler]) => [name, unary(handler)]);
  server.addService(definition, { ...Object.fromEntries(methods), ...streams });
  const port = await new Promise<number>((resolve, reject) =>
    server.bindAsync(`${LOOPBACK}:0`, grpc.ServerCredentials.createInsecure(), (error, bound) =>
      error ? reject(error) : resolve(bound),
    ),
  );
  return { port, stop: () => server.forceShutdown() };
}

function unary(handler: Handlers[string]): grpc.handleUnaryCall<never, unknown> {
  return async (call, callback) => {
    try {
      callback(null, await handler(call.request));
    } catch (error) {
      const metadata = error instanceof RpcError ? error.metadata : undefined;
      callback({ code: grpc.status.UNKNOWN, details: (error as Error).message, metadata });
    }
  };
}
