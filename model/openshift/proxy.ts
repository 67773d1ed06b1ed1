import { contains, isCidr } from "../azure/cidr";
import { NODE_API_ADDRESS } from "../upstream/hypershift";

/**
 * Whether an entry of `noProxy` lets the nodes reach the API server directly.
 * Source: shouldSkipProxyForKAS in hypershift-operator/controllers/nodepool/apiserver-haproxy.
 *
 * @param ranges The cluster's service and pod ranges.
 * @param host The API server's host name, if it has one.
 * @param address Where the nodes reach it, if the spec moves that.
 */
export function exemptsApi(
  entry: string,
  ranges: readonly unknown[],
  host: string | undefined,
  address: string = NODE_API_ADDRESS,
): boolean {
  if (["*", address, ...ranges].includes(entry) || entry.includes("kubernetes")) return true;
  if (isCidr(entry)) return isCidr(`${address}/32`) && contains(entry, `${address}/32`);
  const domain = entry.toLowerCase().replace(/^\*\./, ".").replace(/:443$/, "");
  return (
    host !== undefined && (host === domain || host.endsWith(domain.startsWith(".") ? domain : `.${domain}`))
  );
}
