/** Network writes are accepted at once, and end in an operation that the caller polls. */
import { randomUUID } from "node:crypto";
import { subscriptionScopeOf } from "../../model/azure/resource-id";
import type { Call, Reply } from "./http";
import { idParts } from "./ids";
import type { Store } from "./store";

/** Public DNS answers at once. */
const POLLED_TYPES = /^Microsoft\.Network\/(?!dnszones)/i;

export class AsyncOperations {
  private readonly results = new Map<string, object>();

  constructor(private readonly store: Store) {}

  /** Undefined when the call is no poll. */
  poll({ path }: Call): object | undefined {
    return this.results.get(path);
  }

  /** The reply to a PUT that has been applied. A resource whose operation fails stays, as `Failed`. */
  accept({ url }: Call, id: string, { pollingFailure, ...reply }: Reply): Reply {
    const resource = this.store.get(id);
    if (!resource || !POLLED_TYPES.test(idParts(id).type)) {
      if (pollingFailure) throw new Error(`A fault cannot be polled, as Azure writes ${id} at once.`);
      return reply;
    }
    const status = pollingFailure ? "Failed" : "Succeeded";
    this.store.set({ ...resource, properties: { ...resource.properties, provisioningState: status } });
    const path = `${subscriptionScopeOf(id)}/providers/Microsoft.Network/locations/global/operations/${randomUUID()}`;
    this.results.set(path, { status, error: pollingFailure });
    return {
      ...reply,
      headers: { "azure-asyncoperation": url.origin + path + url.search },
      body: { ...resource, properties: { ...resource.properties, provisioningState: "Updating" } },
    };
  }
}
