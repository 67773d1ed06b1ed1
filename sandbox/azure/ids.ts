/** The structure of any ARM ID, extension resources such as role assignments included. */
import { RESOURCE_TYPES, resourceTypeIn } from "../../model/azure/resource-types";

export const TYPES = {
  ...RESOURCE_TYPES,
  deletedVault: "Microsoft.KeyVault/locations/deletedVaults",
  application: "Microsoft.Graph/applications",
  servicePrincipal: "Microsoft.Graph/servicePrincipals",
  /** A document on some other host, such as that of an existing issuer. */
  document: "Sandbox/documents",
} as const;

export interface IdParts {
  readonly type: string;
  readonly name: string;
  readonly names: readonly string[];
  /** What must exist first. Absent directly below a subscription. */
  readonly parent?: string;
}

export function idParts(id: string): IdParts {
  const [, scope = "", provider, rest = ""] = /^(.*)\/providers\/([^/]+)\/(.+)$/i.exec(id) ?? [];
  const name = id.slice(id.lastIndexOf("/") + 1);
  if (!provider) return { type: TYPES.group, name, names: [] };
  const segments = rest.split("/");
  const above = segments.length > 2 ? id.replace(/(\/[^/]+){2}$/, "") : scope;
  // A storage account's services come with it.
  const parent = above.replace(/\/\w+Services\/default$/i, "");
  return {
    type: resourceTypeIn(id),
    name,
    names: segments.filter((_, index) => index % 2 === 1),
    parent: /\/resourcegroups\//i.test(parent) ? parent : undefined,
  };
}

export function lastSegment(id: unknown): string {
  return String(id).split("/").at(-1) ?? "";
}
