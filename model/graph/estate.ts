/** The resources of one or more stacks, joined: by value where that is known, else by dependency. */
import { azureIdOf, propertyOf, type Resource, stackOf, TYPES } from "./resource";
import { groupBy, knownText } from "./values";

type Keys = string | undefined | readonly (string | undefined)[];
export type Lookup = (estate: Estate, key: string | undefined) => readonly Resource[];

export class Estate {
  private readonly byType: Map<string, Resource[]>;
  private readonly byUrn: Map<string, Resource>;

  constructor(readonly resources: readonly Resource[]) {
    this.byType = groupBy(resources, ({ type }) => type);
    this.byUrn = new Map(resources.map((resource) => [resource.urn, resource]));
  }

  get types(): string[] {
    return [...this.byType.keys()];
  }

  ofType(...types: readonly string[]): Resource[] {
    return types.flatMap((type) => this.byType.get(type) ?? []);
  }

  find(urn: string | undefined): Resource | undefined {
    return this.byUrn.get(urn ?? "");
  }

  /** The resources from which one of `resource`'s inputs was computed; all, or those of some types. */
  sourcesOf(resource: Resource, input: string, ...types: readonly string[]): Resource[] {
    return (resource.propertyDependencies?.[input] ?? [])
      .flatMap((urn) => this.find(urn) ?? [])
      .filter(({ type }) => types.length === 0 || types.includes(type));
  }
}

/** Computes a value once for each estate. */
export function derived<Value>(compute: (estate: Estate) => Value): (estate: Estate) => Value {
  const values = new WeakMap<Estate, Value>();
  return (estate) => {
    if (!values.has(estate)) values.set(estate, compute(estate));
    return values.get(estate) as Value;
  };
}

/** A search by key among resources of some types, or of all. The index keeps rules linear in a fleet's size. */
export function lookup(
  types: readonly string[],
  keysOf: (resource: Resource, estate: Estate) => Keys,
): Lookup {
  const index = derived((estate) =>
    groupBy(types.length > 0 ? estate.ofType(...types) : estate.resources, (item) => keysOf(item, estate)),
  );
  return (estate, key) => (key === undefined ? [] : (index(estate).get(key) ?? []));
}

export const withAzureId = lookup([], azureIdOf);

/** The one item of a list; undefined when there is none, or a choice. */
export function only<Item>(items: readonly Item[]): Item | undefined {
  return items.length === 1 ? items[0] : undefined;
}

/** Finds the Azure resource that a child names in `input`, such as a container's `accountName`. */
export function parentBy(
  type: string,
  input: string,
): (estate: Estate, child: Resource) => Resource | undefined {
  const keyOf = (resource: Resource, name: string | undefined): string | undefined => {
    const group = knownText(resource.inputs, "resourceGroupName");
    return group && name && `${stackOf(resource)}/${group}/${name}`.toLowerCase();
  };
  const named = lookup([type], (parent) => keyOf(parent, propertyOf(parent, input, "name")));
  return (estate, child) =>
    named(estate, keyOf(child, knownText(child.inputs, input)))[0] ??
    only(estate.sourcesOf(child, input, type));
}

export const accountOf = parentBy(TYPES.storageAccount, "accountName");

/** The lower-cased name of the resource group that a resource is, or lies in. */
export function groupNameOf(estate: Estate, resource: Resource): string | undefined {
  const group = only(estate.sourcesOf(resource, "resourceGroupName", TYPES.group));
  const name =
    knownText(resource.inputs, "resourceGroupName") ?? knownText(group?.inputs, "resourceGroupName");
  // A group that Pulumi names itself has no name before it is made.
  const automatic = resource.type === TYPES.group ? resource : group;
  return (name ?? knownText(automatic?.outputs, "name") ?? automatic?.urn)?.toLowerCase();
}
