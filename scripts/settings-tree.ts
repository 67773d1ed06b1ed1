/** The stack's settings as a plain tree, from which the editors' schema and the manual's page are both made. */
import { z } from "zod";
import { CLOUD_NAMES, CLOUDS, DEFAULT_CLOUD } from "../model/upstream/clouds";
import { configPath } from "../config/paths";
import { clusterOnlyStack, secretSettings, wholeStack } from "../config/schema";

/** JSON Schema as zod writes it, with the settings' own metadata. */
export interface Setting {
  type?: string | string[];
  description?: string;
  default?: unknown;
  const?: string;
  enum?: unknown[];
  minimum?: number;
  maximum?: number;
  items?: Setting;
  properties?: Record<string, Setting>;
  required?: string[];
  propertyNames?: Setting;
  additionalProperties?: Setting | boolean;
  /** The variants that `type` chooses among. */
  oneOf?: Setting[];
  anyOf?: Setting[];
  acceptsFile?: boolean;
  opaque?: boolean;
  verbatim?: boolean;
  secret?: boolean;
  /** A map for which a bare text may stand. */
  shorthand?: boolean;
  /** What kind of text it is. */
  form?: string;
}

/** By the keys of a stack file's `config`. */
export function settingsTree(): Record<string, Setting> {
  const { location, subscriptionId, tenantId, cloud, clusters, ...shared } = wholeStack.shape;
  const { platform } = clusterOnlyStack.shape;
  const shape = { location, subscriptionId, tenantId, cloud, ...shared, platform, clusters };
  const plain = Object.entries(shape).map(([key, schema]): [string, Setting] => [key, treeOf(schema)]);
  const secrets = Object.entries(secretSettings.shape).map(([key, schema]): [string, Setting] => [
    key,
    { ...treeOf(schema), secret: true },
  ]);
  return Object.fromEntries(
    [...plain, ...secrets].map(([key, tree]) => [
      configPath(key),
      key === "cloud" ? environment(tree) : tree,
    ]),
  );
}

/** The provider has names of its own for the clouds, and takes them in any letter case. */
function environment({ description }: Setting): Setting {
  const form = CLOUD_NAMES.map((cloud) => `\`${CLOUDS[cloud].environments[0]}\``).join(", ");
  return { type: "string", description, form, default: CLOUDS[DEFAULT_CLOUD].environments[0] };
}

function treeOf(schema: z.ZodType): Setting {
  return z.toJSONSchema(schema, {
    io: "input",
    override: ({ zodSchema, jsonSchema }) => {
      delete jsonSchema.$schema;
      // Zod leaves out the default of whatever mends its input, as nearly every setting does.
      if (zodSchema instanceof z.ZodDefault) jsonSchema.default = zodSchema.def.defaultValue;
      if (jsonSchema.type === "string" && !jsonSchema.enum) jsonSchema.form ??= formOf(zodSchema);
      if (jsonSchema.properties && z.safeParse(zodSchema, "text").success) jsonSchema.shorthand = true;
    },
  }) as Setting;
}

/** A field says what it takes when it refuses a value, so that need not be written twice. */
function formOf(schema: z.core.$ZodType): string | undefined {
  const message = z.safeParse(schema, "?\n?").error?.issues[0]?.message ?? "";
  if (message.includes("the ID of a resource")) return "resource ID";
  return / is not (?:an?|the|one) (?:valid )?(.+?)(?: of | that | without |[;,]|$)/.exec(message)?.[1];
}
