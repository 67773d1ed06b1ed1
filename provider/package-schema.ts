/** The part of Pulumi's package schema that `schema.json` uses. */

export const PACKAGE = "hypershift-azure";

export interface TypeSpec {
  readonly type?: string;
  readonly $ref?: string;
  readonly items?: TypeSpec;
  readonly additionalProperties?: TypeSpec;
  readonly oneOf?: readonly TypeSpec[];
  /** The generated SDKs take no Output for it. */
  readonly plain?: true;
  readonly secret?: true;
  readonly description?: string;
}

export type Properties = Readonly<Record<string, TypeSpec>>;

export interface ObjectSpec {
  readonly type: "object";
  readonly properties: Properties;
  readonly required?: readonly string[];
}

export interface ResourceSpec {
  readonly isComponent: true;
  readonly description: string;
  readonly inputProperties: Properties;
  readonly requiredInputs: readonly string[];
  readonly properties: Properties;
  readonly required: readonly string[];
}

export interface PackageSchema {
  readonly name: string;
  readonly version: string;
  readonly resources: Readonly<Record<string, ResourceSpec>>;
  readonly types: Readonly<Record<string, ObjectSpec>>;
}

export const ANY: TypeSpec = { $ref: "pulumi.json#/Any" };
export const TYPE_REFERENCE = "#/types/";

export function tokenOf(name: string): string {
  return `${PACKAGE}:index:${name}`;
}

/** The fields of an object type. Any other type has none. */
export function fieldsOf(schema: PackageSchema, type?: TypeSpec): Properties | undefined {
  return schema.types[type?.$ref?.replace(TYPE_REFERENCE, "") ?? ""]?.properties;
}
