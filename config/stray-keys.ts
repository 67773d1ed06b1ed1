/** Pulumi takes any key in any namespace, so clusters under a misspelt one would look like no clusters at all. */
import { distance } from "fastest-levenshtein";
import { asWarnings, type Problem, when } from "../model/schema/problem";
import { configPath, NAMESPACE, PROVIDER_KEYS } from "./schema";

const MAX_TYPOS = 3;
const PROVIDER = "azure-native";

const letters = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, "");

/** Whether `name` is a slip for `meant`, and not a name of its own. */
export function isSlipFor(name: string, meant: string): boolean {
  return distance(letters(name), letters(meant)) <= Math.max(1, meant.length / 4);
}

function isLikeOurs(namespace: string): boolean {
  return (
    NAMESPACE.startsWith(`${namespace}-`) ||
    distance(letters(namespace), letters(NAMESPACE)) <= MAX_TYPOS ||
    /^(pulumi)?(hypershiftazure|azurehypershift)$/.test(letters(namespace))
  );
}

/**
 * The keys that were probably meant to be among `ours`, or to be the provider's.
 *
 * @param project Where `pulumi config set` puts a key that has no namespace.
 */
export function strayKeyProblems(
  keys: readonly string[],
  ours: readonly string[],
  project?: string,
): Problem[] {
  const providerKeys: string[] = Object.values(PROVIDER_KEYS);
  return keys.flatMap((key) => {
    const [namespace = "", name = ""] = key.split(":");
    if (namespace === NAMESPACE || providerKeys.includes(key)) return [];
    const isLikeProvider = namespace === "azure" || isSlipFor(namespace, PROVIDER);
    const provided = providerKeys.find((each) => isSlipFor(name, each.slice(PROVIDER.length + 1)));
    if (provided && (isLikeProvider || isLikeOurs(namespace) || namespace === project)) {
      const message = `is not read by this stack's components, which take ${provided}; set that`;
      return asWarnings(when(!keys.includes(provided), key, message));
    }
    const meant = ours.find((each) => isSlipFor(name, each));
    if (!meant) return [];
    if (isLikeOurs(namespace) && meant === name && !keys.includes(configPath(meant)))
      return [{ path: key, message: `is in a namespace that nothing reads; write ${configPath(meant)}` }];
    // The project's own code may read it.
    const isNear = isLikeOurs(namespace) || namespace === project || namespace === PROVIDER;
    const message = `is not read by this stack's components, which take ${configPath(meant)}; move it there`;
    return asWarnings(when(isNear, key, message));
  });
}
