import { DiagnosticSetting } from "@pulumi/azure-native/monitor/diagnosticSetting";
import * as pulumi from "@pulumi/pulumi";
import {
  DIAGNOSTIC_SETTING_NAME,
  DIAGNOSTIC_SOURCES,
  type DiagnosticsSettings,
} from "../../model/azure/diagnostics";
import { findAzureType } from "../../model/azure/resource-types";
import { type Child, childrenOf } from "../pulumi/component";
import { azureOptions } from "./context";

/**
 * Adds a diagnostic setting to each resource that `opts.parent` has created so far, and that has logs.
 * Azure keeps a deleted resource's settings for the next one of that name, so each depends on its resource, and goes first.
 */
export function sendDiagnostics(
  settings: DiagnosticsSettings | undefined,
  opts: pulumi.CustomResourceOptions & { readonly parent: pulumi.Resource },
): DiagnosticSetting[] {
  if (!settings) return [];
  return descendantsOf(opts.parent).flatMap(({ resource, type, name }) => {
    const kind = findAzureType(type)?.kind;
    const source = kind && DIAGNOSTIC_SOURCES[kind];
    if (!source) return [];
    return new DiagnosticSetting(
      `${name}.${kind}`,
      {
        name: DIAGNOSTIC_SETTING_NAME,
        resourceUri: pulumi.interpolate`${(resource as pulumi.CustomResource).id}${source.part ?? ""}`,
        workspaceId: settings.workspaceId,
        // A group takes in the categories that Azure adds later, which would otherwise show as drift.
        logs: [{ categoryGroup: "allLogs", enabled: true }],
        metrics: source.metrics ? [{ category: source.metrics, enabled: true }] : undefined,
      },
      // For some types, Azure answers a read with another value than it answered the write with.
      azureOptions(opts, ["logAnalyticsDestinationType"]),
    );
  });
}

function descendantsOf(component: pulumi.Resource): Child[] {
  return childrenOf(component).flatMap((child) => [child, ...descendantsOf(child.resource)]);
}
