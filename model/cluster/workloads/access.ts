/** Roles and scopes as users write them. */
import { type Problem, when } from "../../schema/problem";
import { formatResourceId, GUID, parseResourceId } from "../../azure/resource-id";
import type { Grant } from "../../../components/identity/grants";
import { checkedText, type Field } from "../../schema/fields";
import type { Scope } from "../../../components/azure/context";
import { SCOPE_NAMES, type ScopeName } from "../../upstream/identities";
import { findRole } from "../../upstream/roles";

export type NamedScopes = Readonly<Partial<Record<ScopeName, Scope>>>;

/** A scope, and the setting that names it. */
export interface ScopeUse {
  readonly path: string;
  readonly scope: string;
}

const MANAGEMENT_GROUP = /^\/providers\/Microsoft\.Management\/managementGroups\/[\w().-]+$/i;
export const FIND_ROLE = "`az role definition list --name NAME --query [].name`";

/** Of a role that is given by its name, its GUID or its definition's ID. */
export function roleGuidOf(role: string): string | undefined {
  const last = role.split("/").at(-1) ?? "";
  return GUID.test(last) ? last.toLowerCase() : findRole(role)?.id;
}

export const role = checkedText((text) =>
  roleGuidOf(text) ? undefined : `is not a role known here by name; give its GUID, from ${FIND_ROLE}`,
);

export function isScopeName(scope: string): scope is ScopeName {
  return (SCOPE_NAMES as readonly string[]).includes(scope);
}

function scopeField(isAllowed: (text: string) => boolean, from: string): Field<string> {
  return checkedText(
    (text) =>
      isScopeName(text) || isAllowed(text)
        ? undefined
        : `is not a scope; give a whole ID, from ${from}, or one of ${SCOPE_NAMES.join(", ")}`,
    (text) => {
      const id = parseResourceId(text);
      return id ? formatResourceId(id) : text;
    },
  );
}

const isInSubscription = (text: string): boolean => parseResourceId(text) !== undefined;

/** Our custom roles are assignable in subscriptions, so nothing above one will do. */
export const customRoleScope = scopeField(isInSubscription, "/subscriptions/");
export const anyScope = scopeField(
  (text) => isInSubscription(text) || MANAGEMENT_GROUP.test(text),
  "/subscriptions/ or /providers/Microsoft.Management/",
);

/** Keyed by the whole ID: any shorter form could stand for two scopes. Undefined for a name that `named` lacks. */
export function scopeOf(scope: string, named: NamedScopes = {}): Scope | undefined {
  return isScopeName(scope) ? named[scope] : { key: scope.toLowerCase(), id: scope };
}

/** Keyed by GUID, so that respelling a role keeps its assignment. */
export function grantOf(guid: string, scope: Scope): Grant {
  return { role: { key: guid, guid }, scope };
}

export function unknownScopeProblems(uses: readonly ScopeUse[], named: NamedScopes | undefined): Problem[] {
  return uses.flatMap(({ path, scope }) =>
    when(!scopeOf(scope, named), path, `${scope} is not among \`scopes\`; add it there, or give an ID here`),
  );
}
