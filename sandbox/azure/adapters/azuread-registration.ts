/** azuread's resources that each manage one part of an application. */
import { REDIRECT_URIS, REGISTRATION } from "../../../testing/providers/azuread-types";
import type { Adapter, Properties } from "../../plugins/adapter";
import { AzureClient, unlessMissing } from "./client";

function registrationOf({ displayName, signInAudience, groupMembershipClaims }: Properties): Properties {
  const claims = (groupMembershipClaims as string[] | undefined)?.join(", ");
  return { displayName, signInAudience, groupMembershipClaims: claims };
}

/** `others` handles every other type, and reads and deletes a registration as it does any application. */
export function withRegistrations(url: string, configuration: Properties, others: Adapter): Adapter {
  const client = new AzureClient(url, configuration);
  const graph = (method: string, path: unknown, body?: unknown): Promise<Properties> =>
    client.json(method, `${client.cloud.graph}/v1.0${String(path)}`, body);

  function setUris({ applicationId, type }: Properties, redirectUris: unknown): Promise<Properties> {
    if (type !== "Web") throw new Error("the sandbox's stand-in for azuread knows only Web redirect URIs");
    return graph("PATCH", applicationId, { web: { redirectUris } });
  }

  async function readUris({ applicationId }: Properties): Promise<Properties | undefined> {
    const live = await unlessMissing(graph("GET", applicationId));
    const { redirectUris = [] } = (live?.web ?? {}) as { redirectUris?: string[] };
    return redirectUris.length > 0 ? { redirectUris } : undefined;
  }

  return {
    ...others,
    async create(target, inputs, write) {
      if (target.type === REGISTRATION && !write.preview) {
        const { id, appId } = await graph("POST", "/applications", registrationOf(inputs));
        return { id: `/applications/${String(id)}`, outputs: { ...inputs, objectId: id, clientId: appId } };
      }
      if (target.type !== REDIRECT_URIS || write.preview) return others.create(target, inputs, write);
      const id = `${String(inputs.applicationId)}/redirectUris/Web`;
      if (await readUris(inputs)) throw new Error(`A resource with the ID "${id}" already exists`);
      await setUris(inputs, inputs.redirectUris);
      return { id, outputs: inputs };
    },
    async read(stored) {
      if (stored.type !== REDIRECT_URIS) return others.read(stored);
      const uris = await readUris(stored.inputs);
      return uris && { inputs: { ...stored.inputs, ...uris }, outputs: { ...stored.outputs, ...uris } };
    },
    async update(stored, inputs, write) {
      const { type, id, outputs } = stored;
      if (write.preview || ![REGISTRATION, REDIRECT_URIS].includes(type))
        return others.update(stored, inputs, write);
      await (type === REGISTRATION
        ? graph("PATCH", id, registrationOf(inputs))
        : setUris(inputs, inputs.redirectUris));
      return { ...outputs, ...inputs };
    },
    async delete(stored, write) {
      if (stored.type !== REDIRECT_URIS) return others.delete(stored, write);
      await unlessMissing(setUris(stored.inputs, []));
    },
  };
}
