/** The hosted clusters' own API servers. */
import { ApiServer, type Signing, type Site } from "../cluster/api-server";
import type { Reference } from "../cluster/client";
import { idOf } from "../cluster/kinds";
import { installRouter } from "./access";

export class Guests {
  private readonly servers = new Map<string, ApiServer>();

  constructor(
    private readonly site: Site,
    /** For clients that will not wait for a server to start. */
    private readonly startAtOnce: boolean,
  ) {}

  all(): ApiServer[] {
    return [...this.servers.values()];
  }

  of(cluster: Reference): ApiServer | undefined {
    return this.servers.get(idOf(cluster));
  }

  async ensure(cluster: Reference, signing: Signing, encryptionKeys: readonly string[]): Promise<ApiServer> {
    const server = this.of(cluster) ?? (await ApiServer.open(this.site, signing));
    server.prepare = installRouter;
    this.servers.set(idOf(cluster), server);
    await server.signWith(signing);
    await server.encryptWith(encryptionKeys);
    if (this.startAtOnce) await server.client();
    return server;
  }

  async remove(cluster: Reference): Promise<void> {
    await this.of(cluster)?.stop();
    this.servers.delete(idOf(cluster));
  }
}
