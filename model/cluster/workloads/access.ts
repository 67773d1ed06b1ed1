/** Roles and scopes as users write them. */
import { formatResourceId, GUID, parseResourceId } from "../../azure/resource-id";
import { checkedText, type Field } from "../../schema/fields";
import { isPending, type Late } from "../../schema/pending";
import { type Problem, when } from "../../schema/problem";
import { SCOPE_NAMES, type ScopeName } from "../../upstream/identities";
import { findRole } from "../../upstream/roles";

/** A scope, and the setting that names it. */
export interface ScopeUse {
  readonly path: string;
  readonly scope: string;
}

const MANAGEMENT_GROUP = /^\/providers\/Microsoft\.Management\/managementGroups\/[\w().-]+$/i;
export const FIND_ROLE = "`az role definition list --name NAME --query [].name`";

/** The GUID of a role that is given by its name, its GUID or its definition's ID. */
export function roleGuidOf(role: string): string | undefined {
  const last = role.split("/").at(-1) ?? "";
  return GUID.test(last) ? last.toLowerCase() : findRole(role)?.id;
}

export const role = checkedText((text) =>
  roleGuidOf(text) ? undefined : `is not a role GUID or known role name; give its GUID, from ${FIND_ROLE}`,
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

/** Our custom roles are assignable in subscriptions, so a management group cannot be their scope. */
export const customRoleScope = scopeField(isInSubscription, "/subscriptions/");
export const anyScope = scopeField(
  (text) => isInSubscription(text) || MANAGEMENT_GROUP.test(text),
  "/subscriptions/ or /providers/Microsoft.Management/",
);

/** `named` has a key for each name that stands for a scope. */
export function unknownScopeProblems(
  uses: readonly ScopeUse[],
  named: Partial<Record<ScopeName, unknown>> = {},
): Problem[] {
  return uses.flatMap(({ path, scope }) =>
    when(
      isScopeName(scope) && !named[scope],
      path,
      `${scope} is not among \`scopes\`; add it there, or give an ID here`,
    ),
  );
}

/** Pairs each scope that is not an Output with the setting at `path`. */
export function usesAt(path: string, scopes: readonly Late<string>[] = []): ScopeUse[] {
  return scopes.flatMap((scope) => (isPending(scope) ? [] : { path, scope }));
}
