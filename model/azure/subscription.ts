import { known, type Late } from "../schema/pending";
import { type Problem, when } from "../schema/problem";
import { partsOf } from "./resource-id";

/** Of IDs by setting, those that lie in another subscription. None while the subscription is unknown. */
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
