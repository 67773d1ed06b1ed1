/** What Azure takes as a name, by kind. Source: Microsoft's resource name rules, except where a comment names another. */
import { NAME_LIMITS } from "./azure";

export interface NameRule {
  /** The kind, as a message names it. */
  readonly what: string;
  readonly length: readonly [min: number, max: number];
  readonly form: RegExp;
  /** `form` in words. */
  readonly allowed: string;
  /** The name is part of a host name, so it is unique in all of Azure, and Azure reserves some words. */
  readonly isGlobal?: true;
}

const NETWORK = {
  length: [1, NAME_LIMITS.networkResource],
  form: /^[a-z\d]([\w.-]*\w)?$/i,
  allowed: "letters, digits and _.- between a first letter or digit and a last letter, digit or _",
} as const;

const DISPLAY_NAME = { form: /^[\w ().-]+$/, allowed: "letters, digits, spaces and _-.()" } as const;

export const NAME_RULES = {
  // HyperShift's CRD takes neither one character nor other letters than ASCII's.
  resourceGroup: {
    what: "resource group",
    length: [2, 90],
    form: /^[\w().-]*[\w()-]$/,
    allowed: "letters, digits and _-.() with no final dot",
  },
  identity: {
    what: "managed identity",
    length: [3, NAME_LIMITS.identity],
    form: /^[a-z\d][\w-]*$/i,
    allowed: "letters, digits, - and _ after a first letter or digit",
  },
  // Azure's limits for custom roles allow 512, of which the subscription's ID in parentheses takes 39.
  customRole: { what: "custom role", length: [1, 473], ...DISPLAY_NAME },
  // Microsoft Graph's `application.displayName`.
  entraApplication: { what: "Entra application", length: [1, 256], ...DISPLAY_NAME },
  vnet: { ...NETWORK, what: "VNet", length: [2, NAME_LIMITS.vnet] },
  subnet: { ...NETWORK, what: "subnet" },
  securityGroup: { ...NETWORK, what: "network security group" },
  natGateway: { ...NETWORK, what: "NAT gateway" },
  publicAddress: { ...NETWORK, what: "public address" },
  peering: { ...NETWORK, what: "peering" },
  privateZoneLink: { ...NETWORK, what: "private zone's link" },
  storageAccount: {
    what: "storage account",
    length: [3, NAME_LIMITS.storageAccount],
    form: /^[a-z\d]+$/,
    allowed: "lower-case letters and digits",
    isGlobal: true,
  },
  // Azure takes capitals too, but a key's URL, from which HyperShift gets the name, has none.
  vault: {
    what: "vault",
    length: [3, NAME_LIMITS.vault],
    form: /^[a-z](-?[a-z\d])*$/,
    allowed: "lower-case letters, digits and single inner hyphens after a first letter",
    isGlobal: true,
  },
} as const satisfies Record<string, NameRule>;

export type NameKind = keyof typeof NAME_RULES;
