import { getClientConfigOutput } from "@pulumi/azure-native/authorization";
import { ResourceGroup } from "@pulumi/azure-native/resources";
import * as pulumi from "@pulumi/pulumi";
import { formatResourceId, partsOf } from "../../model/azure/resource-id";
import { type Cloud, DEFAULT_CLOUD } from "../../model/upstream/clouds";
import { after } from "../pulumi/outputs";

/** Where a component's Azure resources go. */
export interface AzureArgs {
  readonly location: string;
  /** Must agree with the provider's `environment`. The public cloud when omitted. */
  readonly cloud?: Cloud;
  /** Those of the provider's login when omitted. */
  readonly subscriptionId?: pulumi.Input<string>;
  readonly tenantId?: pulumi.Input<string>;
  readonly tags?: Readonly<Record<string, string>>;
}

export interface AzureContext extends AzureArgs {
  readonly cloud: Cloud;
  readonly subscriptionId: pulumi.Output<string>;
  readonly tenantId: pulumi.Output<string>;
}

export function azureContext(args: AzureArgs, parent?: pulumi.Resource): AzureContext {
  let login: ReturnType<typeof getClientConfigOutput> | undefined;
  const idOf = (key: "subscriptionId" | "tenantId"): pulumi.Output<string> =>
    pulumi.output(args[key] ?? (login ??= getClientConfigOutput({ parent }))[key]);
  return {
    ...args,
    cloud: args.cloud ?? DEFAULT_CLOUD,
    subscriptionId: idOf("subscriptionId"),
    tenantId: idOf("tenantId"),
  };
}

export interface Placement {
  readonly resourceGroupName: pulumi.Input<string>;
  readonly location: string;
  readonly tags?: Readonly<Record<string, string>>;
}

/** The three inputs that nearly every Azure resource takes. */
export function placedIn({ location, tags }: AzureArgs, resourceGroupName: pulumi.Input<string>): Placement {
  return { resourceGroupName, location, tags };
}

/**
 * The options of every azure-native resource of ours. The provider stores its default API version as an input, so
 * an upgrade would otherwise PUT the resource and erase what others added to it.
 *
 * @param writtenByOthers Inputs that Azure or the cluster sets, which a refresh would report as drift.
 */
export function azureOptions(
  opts: pulumi.CustomResourceOptions,
  writtenByOthers: readonly string[] = [],
): pulumi.CustomResourceOptions {
  return { ...opts, ignoreChanges: ["azureApiVersion", ...writtenByOthers, ...(opts.ignoreChanges ?? [])] };
}

/** An ID computed from names. Unlike a resource's `id`, a first preview and the policy pack can read it. */
export function azureId(
  azure: AzureContext,
  group: pulumi.Input<string>,
  type?: string,
  ...names: pulumi.Input<string>[]
): pulumi.Output<string> {
  return pulumi
    .all([azure.subscriptionId, group, ...names])
    .apply(([subscriptionId = "", resourceGroup, ...known]) =>
      formatResourceId({ subscriptionId, resourceGroup, type, names: known }),
    );
}

/** Where a role can be held. */
export interface Scope {
  /** Tells this scope from the others of one identity, and names the assignment in Pulumi. Never change it. */
  readonly key: string;
  readonly id: pulumi.Input<string>;
}

/** The scope of something that exists already, anywhere. */
export function scopeAt(id: string): Scope {
  const { subscriptionId, resourceGroup, type, names } = partsOf(id);
  const parts = [subscriptionId.slice(0, 8), resourceGroup, type?.split("/").at(-1), ...names];
  return { key: parts.filter(Boolean).join("/").toLowerCase(), id };
}

export function subscriptionScope({ subscriptionId }: AzureContext): Scope {
  return { key: "subscription", id: pulumi.interpolate`/subscriptions/${subscriptionId}` };
}

export interface Group extends Scope {
  /** Waits for the group when it is ours. */
  readonly name: pulumi.Output<string>;
}

/** Its key is its name, so that a group which serves several purposes gets each assignment once. */
export function existingGroup(azure: AzureContext, name: string, made: pulumi.Resource[] = []): Group {
  const ready = after(name, made);
  return { key: name.toLowerCase(), name: ready, id: azureId(azure, ready) };
}

export function groupResource(
  child: string,
  azure: AzureContext,
  name: string,
  opts: pulumi.CustomResourceOptions,
): ResourceGroup {
  return new ResourceGroup(child, placedIn(azure, name), azureOptions(opts));
}

export function newGroup(
  child: string,
  azure: AzureContext,
  name: string,
  opts: pulumi.CustomResourceOptions,
): Group {
  return existingGroup(azure, name, [groupResource(child, azure, name, opts)]);
}
