/** Grants from roles and scopes as users write them. */
import * as pulumi from "@pulumi/pulumi";
import { isScopeName } from "../../model/cluster/workloads/access";
import { isPending, type Late } from "../../model/schema/pending";
import type { ScopeName } from "../../model/upstream/identities";
import { scopeFor } from "../azure/scopes";
import type { Grant } from "../identity/grants";
import type { Scope } from "../pulumi/inputs";

/** What the names of scopes, such as `managedGroup`, stand for. */
export type NamedScopes = Readonly<Partial<Record<ScopeName, Scope>>>;

/** Keyed by the whole ID: any shorter form could stand for two scopes. Undefined for a name that `named` lacks. */
export function resolveScope(scope: Late<string>, named: NamedScopes = {}): Scope | undefined {
  if (!isPending(scope)) return isScopeName(scope) ? named[scope] : { key: scope.toLowerCase(), id: scope };
  const id = pulumi.output(scope).apply((text) => pulumi.output(resolveScope(text, named)?.id ?? text));
  return { ...scopeFor(scope, "scope"), id };
}

/** Keyed by GUID, so that respelling a role keeps its assignment. */
export function grantByGuid(guid: string, scope: Scope): Grant {
  return { role: { key: guid, guid }, scope };
}
