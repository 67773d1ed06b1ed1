/** Diagnostic settings: where resource logs and metrics go, and which ones each type has. */
import { z } from "zod";
import { input } from "../schema/setting";
import { resourceId } from "./fields";
import type { AzureKind } from "./resource-types";

export const diagnosticsSettings = z.strictObject({
  workspaceId: input(
    resourceId("workspace", Infinity),
    "The Log Analytics workspace, which may be in another subscription.",
  ),
});
export type DiagnosticsSettings = z.output<typeof diagnosticsSettings>;

/** A stored format: the setting's name on every resource. */
export const DIAGNOSTIC_SETTING_NAME = "hypershift-azure";

export interface DiagnosticSource {
  /** The part of the resource that has the logs. */
  readonly part?: string;
  /** Its category of metrics. Azure refuses one for a type that exports none. */
  readonly metrics?: string;
}

/**
 * The types that have the category group `allLogs`. DNS zones and a Standard NAT gateway have no logs.
 * Source: Azure Monitor's reference of supported logs and metrics.
 */
export const DIAGNOSTIC_SOURCES: { readonly [Kind in AzureKind]?: DiagnosticSource } = {
  vault: { metrics: "AllMetrics" },
  storageAccount: { part: "/blobServices/default", metrics: "Transaction" },
  vnet: { metrics: "AllMetrics" },
  securityGroup: {},
  loadBalancer: { metrics: "AllMetrics" },
  address: { metrics: "AllMetrics" },
};
