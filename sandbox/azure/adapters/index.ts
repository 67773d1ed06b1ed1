import type { AdapterFactory } from "../../plugins/adapter";
import { AzureNativeAdapter } from "./azure-native";
import { azureadAdapter } from "./azuread";
import { withRegistrations } from "./azuread-registration";
import { generatedAdapter } from "./generated";

/** Stand-in providers that work against the Azure stand-in at `url`. */
export function azureAdapters(
  url: string,
): Record<"azure-native" | "azuread" | "tls" | "random", AdapterFactory> {
  return {
    "azure-native": (configuration) => new AzureNativeAdapter(url, configuration),
    azuread: (configuration) => withRegistrations(url, configuration, azureadAdapter(url, configuration)),
    tls: () => generatedAdapter,
    random: () => generatedAdapter,
  };
}
