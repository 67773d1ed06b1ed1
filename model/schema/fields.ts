/** The kinds of value that settings are made of. Each takes what people type and gives what the APIs want. */
import { z } from "zod";
import { isCidr, networkOf } from "../azure/cidr";
import {
  canonicalId,
  GUID,
  parseResourceId,
  partsOf,
  RESOURCE_TYPES,
  type ResourceKind,
} from "../azure/resource-id";
import { cleanText } from "./text";
import { isImage, parseRelease } from "../openshift/versions";
import { TAGS_PER_RESOURCE } from "../upstream/azure";
import { show } from "./messages";

export type Field<T> = z.ZodType<T, T>;
const MAX_INT32 = 2 ** 31 - 1;
/** A ConfigMap or Secret holds 1 MiB. */
const MAX_DOCUMENT = 1_000_000;

/** Mends a value's spelling before `schema` sees it, without widening the type that programs must give. */
export function lenient<S extends z.ZodType>(
  mend: (value: unknown) => unknown,
  schema: S,
): z.ZodType<z.output<S>, z.input<S>> {
  return z.preprocess(mend, schema) as unknown as z.ZodType<z.output<S>, z.input<S>>;
}

/** Text for which `fault` finds nothing to say. YAML turns bare `1` and `true` into other types, so those count too. */
export function checkedText(
  fault: (text: string) => string | undefined,
  tidy: (text: string) => string = (text) => text,
): Field<string> {
  return lenient(
    (value) => (["string", "number", "boolean"].includes(typeof value) ? tidy(String(value).trim()) : value),
    z.string().superRefine((text, context) => {
      const message = fault(text);
      if (message) context.addIssue({ code: "custom", message: `${show(text)} ${message}` });
    }),
  );
}

/** `form` completes "… is not", and ends with the remedy. */
export function matching(pattern: RegExp, form: string, tidy?: (text: string) => string): Field<string> {
  return checkedText((text) => (pattern.test(text) ? undefined : `is not ${form}`), tidy);
}

export function integer(min = 0, max = MAX_INT32): Field<number> {
  return lenient(
    (value) => (typeof value === "string" && /^\s*-?\d+\s*$/.test(value) ? Number(value) : value),
    z.int().min(min).max(max),
  );
}

export const flag = lenient(
  (value) => (typeof value === "string" && /^(true|false)$/i.test(value) ? /^t/i.test(value) : value),
  z.boolean(),
);

/** A map with at most `max` entries. */
export function mapOf<V extends z.ZodType>(
  key: Field<string>,
  value: V,
  max: number,
): z.ZodRecord<Field<string>, V> {
  return z.record(key, value).superRefine((map, context) => {
    const size = Object.keys(map).length;
    if (size > max) context.addIssue({ code: "custom", message: `has ${size} entries; use at most ${max}` });
  });
}

/** A list in which order and repeats mean nothing. */
export function setOf<T extends string, I>(item: z.ZodType<T, I>, max: number): z.ZodType<T[], readonly I[]> {
  return z
    .array(item)
    .max(max)
    .overwrite((items) => (Array.isArray(items) ? [...new Set(items)].sort() : items));
}

export const anyText = checkedText(() => undefined);
const lowerCase = (text: string): string => text.toLowerCase();

/** Many lines of text. Stack config may give it as `{file: PATH}`. */
export function document(
  fault: (text: string) => string | undefined,
  tidy: (text: string) => string = (text) => text,
): Field<string> {
  const tooLong = `is longer than ${MAX_DOCUMENT} characters, which Kubernetes cannot store; shorten it`;
  return lenient(
    (value) => (typeof value === "string" ? `${tidy(cleanText(value)).trimEnd()}\n` : value),
    z.string().superRefine((text, context) => {
      const message = text.length > MAX_DOCUMENT ? tooLong : fault(text);
      if (message) context.addIssue({ code: "custom", message });
    }),
  ).meta({ acceptsFile: true });
}

export function dnsLabel(max = 63): Field<string> {
  return matching(
    new RegExp(`^(?=.{1,${max}}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?$`),
    `a valid name; use at most ${max} lower-case letters, digits and inner hyphens`,
  );
}

export const domain = matching(
  /^(?=.{1,180}$)([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?\.)+[a-z]{2,63}$/,
  "a domain name of at most 180 characters; write it like example.com",
  (text) => text.toLowerCase().replace(/\.$/, ""),
);

export const guid = matching(GUID, "a GUID; copy it from the portal or from `az`", lowerCase);

export const location = matching(/^[a-z][a-z0-9]{1,40}$/, "an Azure region; write it like eastus", (text) =>
  text.toLowerCase().replaceAll(" ", ""),
);

export const groupName = checkedText((text) => {
  const pasted = parseResourceId(text)?.resourceGroup;
  if (pasted) return `is an ID; give the group's name alone, ${show(pasted)}`;
  return /^[\w().-]{1,89}[\w()-]$/.test(text)
    ? undefined
    : "is not a resource group's name; use 2 to 90 letters, digits and _-.() with no final dot";
});

export const cidr = checkedText((text) => {
  if (!isCidr(text)) return "is not an IPv4 range; write it like 10.0.0.0/16";
  return networkOf(text) === text
    ? undefined
    : `does not start at its first address; write ${networkOf(text)}`;
});

const DURATION = /^(?=.)(?:(\d{1,5})h)?(?:(\d{1,5})m)?(?:(\d{1,6})s)?$/;

/** In Go's own spelling. The operator would rewrite any other, and so take the field from Pulumi. */
export const duration = matching(DURATION, "a duration; write it like 90s, 30m or 1h30m", (text) => {
  const parts = DURATION.exec(text === "0" ? "0s" : text)?.slice(1);
  if (!parts) return text;
  const total = parts.reduce((sum, part = "0") => sum * 60 + Number(part), 0);
  const [hours, minutes] = [Math.floor(total / 3600), Math.floor(total / 60) % 60];
  return `${hours ? `${hours}h` : ""}${total >= 60 ? `${minutes}m` : ""}${total % 60}s`;
});

export const image = checkedText((text) =>
  isImage(text) ? undefined : "is not an image; write it as REGISTRY/NAME:TAG or REGISTRY/NAME@sha256:DIGEST",
);

export const release = checkedText((text) =>
  parseRelease(text)
    ? undefined
    : "is not a release; give all three numbers, like 4.22.9, or a release image",
);

export const httpsUrl = matching(
  /^(?=.{1,255}$)https:\/\/[a-z0-9]([a-z0-9.-]*[a-z0-9])?(:\d{1,5})?(\/[\w.~/-]*)?$/i,
  "an HTTPS URL of at most 255 characters, with no query; write it like https://host/path",
);

const VNET_NAME = /^[a-z\d][\w.-]{0,62}\w$/i;
const SUBNET_NAME = /^[a-z\d]([\w.-]{0,78}\w)?$/i;

/** The ID of one kind of resource, in the form that HyperShift's CRDs accept. */
export function resourceId(kind: ResourceKind, max = 255): Field<string> {
  const type = RESOURCE_TYPES[kind];
  const isOfKind = (text: string): boolean => {
    const id = parseResourceId(text);
    return id?.type === type && [id.resourceGroup ?? "", ...id.names].every(isPlainName);
  };
  return checkedText(
    (text) => {
      if (!isOfKind(text))
        return `is not the ID of a resource of type ${type}; give it whole, from /subscriptions/`;
      const [vnet = "", ...subnet] = type.startsWith(RESOURCE_TYPES.vnet) ? partsOf(text).names : [];
      if (vnet && !(VNET_NAME.test(vnet) && subnet.every((name) => SUBNET_NAME.test(name)))) {
        return "has a VNet or subnet name that Azure does not allow, so it is mistyped; copy it from the portal or from `az`";
      }
      return text.length > max
        ? `is longer than HyperShift's ${max} characters; use shorter names`
        : undefined;
    },
    (text) => (isOfKind(text) ? canonicalId(text) : text),
  );
}

function isPlainName(name: string): boolean {
  return /^[\w().-]*[\w()]$/.test(name);
}

export const tags = mapOf(
  matching(/^[^<>%&\\?/]{1,128}$/, "a tag's name; use at most 128 characters, and none of <>%&\\?/"),
  matching(/^.{0,256}$/, "a tag's value; use one line of at most 256 characters"),
  TAGS_PER_RESOURCE,
);

export const labelKey = matching(
  /^(?=.{1,253}$)([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$/,
  "a Kubernetes key; write it like team or example.com/team",
);
export const labelValue = matching(
  /^([A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)?$/,
  "a label's value; use at most 63 letters, digits and inner -_.",
);
export const taintEffect = z.enum(["NoSchedule", "PreferNoSchedule", "NoExecute"]);

export const rebaseline = integer()
  .default(0)
  .describe(
    "Raise it to accept changes that the guard refuses. They can destroy what runs: read the preview.",
  );
