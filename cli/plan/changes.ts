/** What an update from the earlier config would do. */
import { isDeepStrictEqual } from "node:util";
import type { Problem } from "../../model/schema/problem";
import { ROLLING_FIELDS } from "../../model/upstream/hypershift";
import { ResourceGraph } from "../../model/graph/graph";
import { findObject, namespaceOf, objectNameOf, poolsOf } from "../../model/graph/kubernetes";
import { labelOf, nameOf, type Resource, TYPES } from "../../model/graph/resource";
import { knownList, knownText, peek } from "../../model/graph/values";
import { masked, type Registered } from "../../testing";
import { isObject } from "../../testing/values";
import { listAccess, sorted } from "../report/access";
import type { StackPlan } from "./stacks";

export const ACTIONS = ["delete", "replace", "update", "create"] as const;

export interface ResourceChange {
  readonly action: (typeof ACTIONS)[number];
  readonly urn: string;
  readonly type: string;
  /** The paths of the inputs that differ. A secret is one path, whatever it holds. */
  readonly fields: readonly string[];
}

/** A role on a scope, an action in a custom role, or the trust of an issuer's subject. */
export interface Right {
  readonly identity: string;
  readonly kind: "role" | "action" | "trust";
  readonly what: string;
  readonly where: string;
}

export interface Roll {
  readonly pool: string;
  readonly causes: readonly string[];
}

export interface Changes {
  readonly resources: readonly ResourceChange[];
  readonly gained: readonly Right[];
  readonly lost: readonly Right[];
  readonly rolls: readonly Roll[];
}

export function computeChanges(plans: readonly StackPlan[]): Changes {
  const sound = plans.filter(({ problems }) => problems.length === 0);
  const before = sound.flatMap(({ previous }) => previous?.resources ?? []);
  const after = sound.flatMap(({ run }) => run.resources);
  const old = new Map(before.map((resource) => [resource.urn, resource]));
  const [rightsBefore, rightsAfter] = [listRights(before), listRights(after)];
  const resources = [
    ...sound.flatMap(({ run }) => run.deleted).flatMap((resource) => changeOf(resource, "delete")),
    ...after.flatMap((resource) => changeOf(resource, resource.change, old.get(resource.urn))),
  ];
  return {
    resources: ACTIONS.flatMap((wanted) =>
      sorted(
        resources.filter(({ action }) => action === wanted),
        ({ urn }) => urn,
      ),
    ),
    gained: without(rightsAfter, rightsBefore),
    lost: without(rightsBefore, rightsAfter),
    rolls: findRolls(new ResourceGraph(after), old),
  };
}

function changeOf(
  resource: Registered,
  action: Registered["change"] | "delete",
  old?: Registered,
): ResourceChange[] {
  if (!resource.custom || action === "same" || action === "read") return [];
  const secrets = [...resource.secretInputs, ...(old?.secretInputs ?? [])];
  const shown = masked(resource.inputs, secrets);
  const fields = old ? differences(old.inputs, resource.inputs, shown, "") : [];
  return [{ action, urn: resource.urn, type: resource.type, fields }];
}

/** Descends only as far as `shown` does. */
function differences(before: unknown, after: unknown, shown: unknown, path: string): string[] {
  if (isDeepStrictEqual(before, after)) return [];
  if (!isObject(before) || !isObject(after) || !isObject(shown)) return [path];
  return Object.keys({ ...before, ...after }).flatMap((key) =>
    differences(before[key], after[key], shown[key], path ? `${path}.${key}` : key),
  );
}

function listRights(resources: readonly Resource[]): Right[] {
  return listAccess(resources).flatMap(({ identity, trusts, grants }): Right[] => [
    ...grants.map(({ role, scope }): Right => ({ identity, kind: "role", what: role, where: scope })),
    ...[...new Map(grants.map(({ role, actions }) => [role, actions ?? []]))].flatMap(([role, actions]) =>
      actions.map((what): Right => ({ identity, kind: "action", what, where: role })),
    ),
    ...trusts.map(({ subject, issuer }): Right => ({
      identity,
      kind: "trust",
      what: subject,
      where: issuer,
    })),
  ]);
}

function without(rights: readonly Right[], others: readonly Right[]): Right[] {
  const known = new Set(others.map((right) => JSON.stringify(right)));
  return rights.filter((right) => !known.has(JSON.stringify(right)));
}

function findRolls(graph: ResourceGraph, old: ReadonlyMap<string, Resource>): Roll[] {
  const changedIn = (resource: Resource | undefined, paths: readonly string[]): string[] => {
    const before = old.get(resource?.urn ?? "");
    return paths.filter(
      (path) => before && !isDeepStrictEqual(peek(before.inputs, path), peek(resource?.inputs, path)),
    );
  };
  const changedConfigs = (pool: Resource): string[] =>
    knownList(pool.inputs, "spec.config").flatMap((reference) => {
      const name = knownText(reference, "name");
      const configMap = findObject(graph, pool, { kind: "ConfigMap", namespace: namespaceOf(pool), name });
      return changedIn(configMap, ["data"]).map(() => `ConfigMap ${name}`);
    });
  return graph.ofType(TYPES.cluster).flatMap((cluster) =>
    poolsOf(graph, cluster).flatMap((pool) => {
      const causes = [
        ...changedIn(pool, ROLLING_FIELDS.NodePool),
        ...changedConfigs(pool),
        ...changedIn(cluster, ROLLING_FIELDS.HostedCluster).map((path) => `the cluster's ${path}`),
      ];
      return old.has(pool.urn) && causes.length > 0
        ? { pool: objectNameOf(pool) ?? nameOf(pool), causes }
        : [];
    }),
  );
}

/** What the engine would refuse. It lets a resource be replaced in the update that unprotects it, but not deleted. */
export function protectionProblems({ run, previous }: StackPlan): Problem[] {
  const wasProtected = new Set(
    previous?.resources.filter(({ options }) => options.protect).map(({ urn }) => urn),
  );
  const replaced = run.resources.filter(({ change, options }) => change === "replace" && options.protect);
  const refused = [...run.deleted, ...replaced].filter(({ urn, custom }) => custom && wasProtected.has(urn));
  return refused.map((resource) => ({
    path: resource.urn,
    message: `${labelOf(resource)} is protected, and would be ${replaced.includes(resource) ? "replaced" : "deleted"}; undo the change, or first deploy the cluster with deletionProtection: false`,
  }));
}
