/** What one CredentialsRequest manifest asks of Azure. */
import { z } from "zod";
import { dnsLabel, objectName } from "../../openshift/fields";
import type { Manifest } from "../../openshift/manifests";
import { lenient, matching } from "../../schema/fields";
import { show } from "../../schema/messages";
import { valueAt } from "../../schema/objects";
import { parse, type Parsed } from "../../schema/parse";
import { TOKEN_PATH } from "../../upstream/identities";
import { RELEASE_ANNOTATIONS, REQUEST } from "../../upstream/workloads";

export interface CredentialsRequest {
  readonly name: string;
  readonly secret: { readonly namespace: string; readonly name: string };
  /** In the Secret's namespace. */
  readonly serviceAccounts: readonly string[];
  readonly actions: readonly string[];
  readonly dataActions: readonly string[];
  readonly roles: readonly string[];
  readonly tokenPath: string;
}

/** As in Go, an empty key is an empty list. */
function listOf<S extends z.ZodType>(item: S): z.ZodType<z.output<S>[]> {
  return lenient((value) => value ?? [], z.array(item)).default([]);
}

const action = matching(
  /^[\w./{}$:*-]{1,512}$/,
  "an Azure action; write it like Microsoft.Storage/storageAccounts/read",
);

const manifestSchema = z.object({
  spec: z.object({
    secretRef: z.object({ namespace: dnsLabel(), name: objectName }),
    serviceAccountNames: listOf(objectName),
    cloudTokenPath: z.string().nullish(),
    providerSpec: z.object({
      permissions: listOf(action),
      dataPermissions: listOf(action),
      roleBindings: listOf(z.object({ role: z.string() })),
    }),
  }),
});

export function readRequest(manifest: Manifest): Parsed<CredentialsRequest> {
  const { settings, problems } = parse(manifestSchema, manifest);
  if (!settings) return { problems };
  const { secretRef, serviceAccountNames, cloudTokenPath, providerSpec } = settings.spec;
  const request = {
    name: manifest.metadata.name,
    secret: secretRef,
    serviceAccounts: distinct(serviceAccountNames),
    actions: distinct(providerSpec.permissions),
    dataActions: distinct(providerSpec.dataPermissions),
    roles: distinct(providerSpec.roleBindings.map(({ role }) => role)),
    tokenPath: cloudTokenPath || TOKEN_PATH,
  };
  return { settings: request, problems };
}

/** Azure ignores letter case. Sorted, so that reordering a file changes nothing. */
function distinct(texts: readonly string[]): string[] {
  return [...new Map([...texts].sort().map((text) => [text.toLowerCase(), text])).values()].sort();
}

export function readAnnotation({ metadata }: Manifest, key: keyof typeof RELEASE_ANNOTATIONS): string {
  const annotations = metadata.annotations as Record<string, string | boolean | null> | null | undefined;
  return String(annotations?.[RELEASE_ANNOTATIONS[key]] ?? "");
}

/** Why a request is not for an Azure cluster with this feature set, if so. */
export function reasonToSkip(manifest: Manifest, featureSet: string): string | undefined {
  const provider = valueAt(manifest, "spec.providerSpec.kind");
  if (provider && provider !== REQUEST.provider) return "for another cloud";
  if (readAnnotation(manifest, "delete") === "true" || manifest.metadata.deletionTimestamp)
    return "marked for deletion";
  const sets = readAnnotation(manifest, "featureSet");
  if (sets && !sets.split(",").some((set) => set.trim() === featureSet))
    return `only for the feature set ${show(sets)}, while featureSet is ${featureSet}`;
  return provider ? undefined : "without a providerSpec.kind";
}
