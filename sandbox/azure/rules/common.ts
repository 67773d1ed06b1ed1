/** What ARM checks for every type. Source for names: Microsoft's "Naming rules and restrictions". */
import { TAGS_PER_RESOURCE } from "../../../model/upstream/azure";
import { Refusal, refuseIf } from "../http";
import { idParts, lastSegment, TYPES } from "../ids";
import { typeWithId } from "../resources";
import type { Store } from "../store";
import type { Put } from "./rule";

const NETWORK_NAME = /^(?=.{1,80}$)[a-z\d]([\w.-]*\w)?$/i;
const ZONE_NAME = /^[\w-]{1,63}(\.[\w-]{1,63}){1,33}$/;

const NAMES: Readonly<Record<string, readonly [RegExp, string]>> = {
  [TYPES.group]: [/^[\p{L}\d_().-]{1,90}(?<!\.)$/u, "InvalidResourceGroup"],
  [TYPES.storageAccount]: [/^[a-z\d]{3,24}$/, "AccountNameInvalid"],
  [TYPES.container]: [/^(?=.{3,63}$)[a-z\d]+(-[a-z\d]+)*$/, "ContainerOperationFailure"],
  [TYPES.vault]: [/^(?=.{3,24}$)[a-z][a-z\d]*(-[a-z\d]+)*$/i, "VaultNameNotValid"],
  [TYPES.key]: [/^[a-z\d-]{1,127}$/i, "BadParameter"],
  [TYPES.identity]: [/^[a-z\d][\w-]{2,127}$/i, "BadRequest"],
  [TYPES.credential]: [/^[a-z\d][\w-]{2,119}$/i, "BadRequest"],
  [TYPES.vnet]: [/^[a-z\d][\w.-]{0,62}\w$/i, "InvalidResourceName"],
  [TYPES.publicZone]: [ZONE_NAME, "BadRequest"],
  [TYPES.privateZone]: [ZONE_NAME, "BadRequest"],
};

/** Sources: Microsoft's page on the limitations of tags; Key Vault's page on keys. */
const FEWER_TAGS: Readonly<Record<string, number>> = {
  [TYPES.publicZone]: 15,
  [TYPES.privateZone]: 15,
  [TYPES.key]: 15,
};

export function notFound(store: Store, id: string): Refusal {
  const group = /^.*?\/resourcegroups\/[^/]+/i.exec(id)?.[0];
  return group && !store.get(group)
    ? new Refusal(404, "ResourceGroupNotFound", `Resource group '${lastSegment(group)}' could not be found.`)
    : new Refusal(404, "ResourceNotFound", `The resource '${id}' was not found.`);
}

export function requireParent(store: Store, id: string): void {
  const { parent } = idParts(id);
  if (!parent || store.get(parent)) return;
  const { code, message } = notFound(store, parent);
  throw new Refusal(404, code === "ResourceNotFound" ? "ParentResourceNotFound" : code, message);
}

export function checkCommon({ resource: { id, type, name, location, tags }, old }: Put): void {
  const isNetwork = type.startsWith("Microsoft.Network/") && !/zones\/(?!virtualNetworkLinks)/i.test(type);
  const [pattern, code] = NAMES[type] ?? [isNetwork ? NETWORK_NAME : /./, "InvalidResourceName"];
  refuseIf(!pattern.test(name), 400, code, `'${name}' is not a valid name for ${type}.`);
  refuseIf(
    typeWithId(id)?.located && !location,
    400,
    "LocationRequired",
    "The location property is required.",
  );
  refuseIf(
    old?.location && old.location !== location,
    409,
    type === TYPES.group ? "InvalidResourceGroupLocation" : "InvalidResourceLocation",
    `'${name}' already exists in location '${old?.location}'.`,
  );
  const tagNames = Object.keys(tags ?? {});
  const limit = FEWER_TAGS[type] ?? TAGS_PER_RESOURCE;
  refuseIf(tagNames.length > limit, 400, "InvalidTagCount", `${type} takes at most ${limit} tags.`);
  const badTag = tagNames.find((tag) => /[<>%&\\?/]/.test(tag));
  refuseIf(badTag, 400, "InvalidTagNameCharacters", `The tag name '${badTag}' has reserved characters.`);
}
