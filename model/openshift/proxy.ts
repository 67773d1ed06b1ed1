import { contains, isCidr } from "../azure/cidr";
import { NODE_API_ADDRESS } from "../upstream/hypershift";

/**
 * Whether an entry of `noProxy` lets the nodes reach the API server directly.
 * Source: shouldSkipProxyForKAS in hypershift-operator/controllers/nodepool/apiserver-haproxy.
 *
 * @param ranges The cluster's service and pod ranges.
 * @param host The API server's host name, if it has one.
 */
export function exemptsApi(entry: string, ranges: readonly unknown[], host: string | undefined): boolean {
  if (["*", NODE_API_ADDRESS, ...ranges].includes(entry) || entry.includes("kubernetes")) return true;
  if (isCidr(entry)) return contains(entry, `${NODE_API_ADDRESS}/32`);
  const domain = entry.toLowerCase().replace(/^\*\./, ".").replace(/:443$/, "");
  return (
    host !== undefined && (host === domain || host.endsWith(domain.startsWith(".") ? domain : `.${domain}`))
  );
}
