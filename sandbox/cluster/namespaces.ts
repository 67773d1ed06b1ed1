/** A stand-in for Kubernetes' namespace controller, without which no namespace ever goes. */
import type { Client, Kind, KubeObject } from "./client";
import { NAMESPACE } from "./kinds";

interface Groups {
  readonly groups: readonly { readonly preferredVersion: { readonly groupVersion: string } }[];
}

export async function finalizeNamespaces(client: Client): Promise<void> {
  const terminating = (await client.list(NAMESPACE)).filter(({ metadata }) => metadata.deletionTimestamp);
  if (terminating.length === 0) return;
  const kinds = await namespacedKinds(client);
  await Promise.all(terminating.map((namespace) => finalize(client, namespace, kinds)));
}

async function namespacedKinds(client: Client): Promise<Kind[]> {
  const { groups } = await client.call<Groups>("GET", "/apis");
  const versions = ["v1", ...groups.map((group) => group.preferredVersion.groupVersion)];
  const kinds = versions.map(async (apiVersion) =>
    (await client.resourcesOf(apiVersion))
      .filter(({ namespaced, verbs }) => namespaced && verbs.includes("delete"))
      .map(({ kind }) => ({ apiVersion, kind })),
  );
  return (await Promise.all(kinds)).flat();
}

/** Objects with finalizers of their own keep the namespace. */
async function finalize(client: Client, namespace: KubeObject, kinds: readonly Kind[]): Promise<void> {
  const content: KubeObject[] = [];
  for (const kind of kinds) content.push(...(await client.list(kind, namespace.metadata.name)));
  // Another pass may have finished this namespace meanwhile, and its name may be in use again.
  if ((await client.get(namespace))?.metadata.uid !== namespace.metadata.uid) return;
  await Promise.all(
    content.map((object) => client.delete(object, { preconditions: { uid: object.metadata.uid } })),
  );
  if (content.some(({ metadata }) => metadata.finalizers?.length)) return;
  // A namespace gets the garbage collector's finalizer even where that is turned off.
  const finalizers = namespace.metadata.finalizers?.filter((name) => name !== "foregroundDeletion");
  const body = { ...namespace, metadata: { ...namespace.metadata, finalizers }, spec: { finalizers: [] } };
  await client.call("PUT", `${await client.pathOf(namespace)}/finalize`, { body });
}
