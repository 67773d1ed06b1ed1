/** The kinds of value that Azure defines. */
import { checkedText, type Field, mapOf, matching } from "../schema/fields";
import { show } from "../schema/messages";
import { known, type Late } from "../schema/pending";
import { type Problem, when } from "../schema/problem";
import { TAGS_PER_RESOURCE } from "../upstream/azure";
import { isCidr, networkOf } from "./cidr";
import {
  canonicalId,
  GUID,
  parseResourceId,
  partsOf,
  RESOURCE_TYPES,
  type ResourceKind,
} from "./resource-id";

export type Tags = Readonly<Record<string, string>>;

export const guid = matching(GUID, "a GUID; copy it from the portal or from `az`", (text) =>
  text.toLowerCase(),
);

export const location = matching(/^[a-z][a-z0-9]{1,40}$/, "an Azure region; write it like eastus", (text) =>
  text.toLowerCase().replaceAll(" ", ""),
);

const GROUP_NAME = /^[\p{L}\p{Nd}_().-]{0,89}[\p{L}\p{Nd}_()-]$/u;

function groupNameError(text: string): string | undefined {
  const pasted = parseResourceId(text)?.resourceGroup;
  if (pasted) return `is an ID; give the resource group's name alone, ${show(pasted)}`;
  return GROUP_NAME.test(text)
    ? undefined
    : "is not a resource group's name; use 1 to 90 letters, digits and _-.() with no final dot";
}

export const groupName = checkedText(groupNameError);

/** The resource group that a HostedCluster names. Its CRD takes fewer names than Azure does. */
export const clusterGroupName = checkedText(
  (text) =>
    groupNameError(text) ??
    (/^[\w().-]{2,}$/.test(text)
      ? undefined
      : "is a name that HyperShift does not take; use a resource group with at least 2 characters in its name, all ASCII"),
);

export const cidr = checkedText((text) => {
  if (!isCidr(text)) return "is not an IPv4 range; write it like 10.0.0.0/16";
  return networkOf(text) === text
    ? undefined
    : `does not start at its first address; write ${networkOf(text)}`;
});

const VNET_NAME = /^[a-z\d][\w.-]{0,62}\w$/i;
const SUBNET_NAME = /^[a-z\d]([\w.-]{0,78}\w)?$/i;

/** The ID of one kind of resource, in the form that HyperShift's CRDs accept. */
export function resourceId(kind: ResourceKind, max = 255): Field<string> {
  const type = RESOURCE_TYPES[kind];
  const isOfKind = (text: string): boolean => {
    const id = parseResourceId(text);
    const group = id?.resourceGroup ?? "";
    // The CRDs' patterns look for one ASCII character in the resource group's name.
    return (
      id?.type?.toLowerCase() === type.toLowerCase() &&
      GROUP_NAME.test(group) &&
      /[\w().-]/.test(group) &&
      id.names.every(isPlainName)
    );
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

export const storageAccount = matching(
  /^[a-z0-9]{3,24}$/,
  "a storage account's name; use 3 to 24 lower-case letters and digits",
);

/** Reports each ID that is in another subscription. It reports nothing while the subscription is unknown. */
export function outsideSubscription(
  subscriptionId: string | undefined,
  ids: Readonly<Record<string, Late<string | undefined>>>,
  remedy: string,
): Problem[] {
  return Object.entries(ids).flatMap(([path, given]) => {
    const id = known(given);
    const owner = id && partsOf(id).subscriptionId;
    const message = `is in subscription ${owner}, but this stack works in ${subscriptionId}; ${remedy}`;
    return when(owner && subscriptionId && owner !== subscriptionId.toLowerCase(), path, message);
  });
}
