/** One firewall, in the two shapes that Azure has for it. Both keep Azure's exception for its trusted services. */
import type { keyvault, storage } from "@pulumi/azure-native/types/input";
import * as pulumi from "@pulumi/pulumi";
import { type NetworkRules, storageRanges } from "../../model/azure/network-rules";

export function vaultRuleSet(rules: NetworkRules): keyvault.NetworkRuleSetArgs {
  return {
    defaultAction: rules.defaultAction,
    bypass: "AzureServices",
    ipRules: distinct(rules.addresses).apply((ranges) => ranges.map((value) => ({ value }))),
    virtualNetworkRules: distinct(rules.subnetIds).apply((ids) => ids.map((id) => ({ id }))),
  };
}

export function storageRuleSet(rules: NetworkRules): storage.NetworkRuleSetArgs {
  const action = "Allow" as const;
  return {
    defaultAction: rules.defaultAction,
    bypass: "AzureServices",
    ipRules: distinct(rules.addresses).apply((ranges) =>
      [...new Set(ranges.flatMap(storageRanges))].map((iPAddressOrRange) => ({ action, iPAddressOrRange })),
    ),
    virtualNetworkRules: distinct(rules.subnetIds).apply((ids) =>
      ids.map((virtualNetworkResourceId) => ({ action, virtualNetworkResourceId })),
    ),
  };
}

/** Azure refuses a repeated rule, and two Outputs may hold one value. */
function distinct(values: readonly pulumi.Input<string>[]): pulumi.Output<string[]> {
  return pulumi.all([...values]).apply((known) => [...new Set(known)]);
}
