/** Resource groups and other scopes of role assignments. */
import { ResourceGroup } from "@pulumi/azure-native/resources";
import * as pulumi from "@pulumi/pulumi";
import { partsOf } from "../../model/azure/resource-id";
import { isPending, type Late, type Pending } from "../../model/schema/pending";
import { type Scope, scopeKeys } from "../pulumi/inputs";
import { after } from "../pulumi/outputs";
import { type AzureContext, azureId, azureOptions, placedIn } from "./context";

/** The scope of something that exists already, anywhere. */
export function scopeAt(id: string): Scope {
  const { subscriptionId, resourceGroup, type, names } = partsOf(id);
  const parts = [subscriptionId.slice(0, 8), resourceGroup, type?.split("/").at(-1), ...names];
  return { key: parts.filter(Boolean).join("/").toLowerCase(), id };
}

/** A scope whose key does not follow from its ID, so that it may turn out to be another one, or to differ from it. */
export interface LateScope extends Scope {
  readonly isLate?: boolean;
  /** A resource within it, which takes a role that another scope with the same ID has taken already. */
  readonly fallbackId?: pulumi.Input<string>;
}

/** The key of a pending ID is the one that came with it, or else `setting`. */
export function keyOf(id: Pending<unknown>, setting: string): string {
  return scopeKeys.get(id) ?? setting;
}

export function scopeFor(id: Late<string>, setting: string): LateScope {
  return isPending(id) ? { key: keyOf(id, setting), id, isLate: true } : scopeAt(id);
}

export function subscriptionScope({ subscriptionId }: AzureContext): Scope {
  return { key: "subscription", id: pulumi.interpolate`/subscriptions/${subscriptionId}` };
}

export interface Group extends LateScope {
  /** Waits for the group when it is ours. */
  readonly name: pulumi.Output<string>;
}

/** Its key is its name, so that a resource group which serves several purposes gets each assignment once. */
export function existingGroup(
  azure: AzureContext,
  name: Late<string>,
  created: pulumi.Resource[] = [],
): Group {
  const ready = after(name, created);
  const isLate = isPending(name);
  return {
    key: isLate ? keyOf(name, "resourceGroup") : name.toLowerCase(),
    isLate,
    name: ready,
    id: azureId(azure, ready),
  };
}

export function groupResource(
  child: string,
  azure: AzureContext,
  name: Late<string>,
  opts: pulumi.CustomResourceOptions,
): ResourceGroup {
  return new ResourceGroup(child, placedIn(azure, name), azureOptions(opts));
}

export function newGroup(
  child: string,
  azure: AzureContext,
  name: Late<string>,
  opts: pulumi.CustomResourceOptions,
): Group {
  return existingGroup(azure, name, [groupResource(child, azure, name, opts)]);
}
