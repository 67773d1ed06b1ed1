import { getUserAssignedIdentityOutput } from "@pulumi/azure-native/managedidentity";
import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { clusterNames } from "../../model/azure/names";
import { under } from "../../model/schema/problem";
import { partsOf } from "../../model/azure/resource-id";
import { assignRoles, type Grant, grant } from "../identity/grants";
import { WorkloadIdentity } from "../identity/workload-identity";
import { refuse } from "../pulumi/errors";
import { settingsOf } from "../../model/schema/parse";
import { azureContext, type AzureContext, scopeAt } from "../azure/context";
import { after } from "../pulumi/outputs";
import type { WorkloadRefs } from "./guest";
import { pullMachineConfig } from "../../model/cluster/workloads/pull-config";
import { nodeIdentityProblems } from "../../model/cluster/workloads/rules";
import { attachedIdentitySettings, type NodeIdentitySettings } from "../../model/cluster/workloads/settings";

export type NodeIdentityArgs = z.input<typeof attachedIdentitySettings> &
  Pick<WorkloadRefs, "azure" | "clusterName" | "infraId" | "resourceGroup">;

/** The identity of a cluster's machines, with the right to pull from some registries and no other. */
export class NodeIdentity extends pulumi.ComponentResource {
  /** For HostedCluster's `nodeIdentityId`. It waits for the rights to pull. */
  readonly resourceId: pulumi.Output<string>;
  /** For ClusterIdentities' `extraGrants`. Writing a machine, even to attach a disk, takes the right to assign its identity. */
  readonly grants: Readonly<Record<"nodePoolManagement" | "disk", readonly Grant[]>>;
  /** For each NodePool's `lateMachineConfigs`. */
  readonly machineConfigs: Readonly<Record<string, pulumi.Output<string>>>;

  constructor(name: string, args: NodeIdentityArgs, opts?: pulumi.ComponentResourceOptions) {
    const { azure: place, clusterName, infraId, resourceGroup, ...rest } = args;
    const path = `NodeIdentity(${name})`;
    const settings = settingsOf(path, attachedIdentitySettings, rest);
    super("hypershift-azure:index:NodeIdentity", name, {}, opts);
    const azure = azureContext(place, this);

    const identityName = clusterNames(clusterName, infraId).identity("nodes");
    const identity =
      settings.type === "existing"
        ? this.existing(settings, azure, path)
        : new WorkloadIdentity(`${name}.nodes`, { azure, resourceGroup, identityName }, { parent: this });
    // A registry heeds one of the two roles, depending on whether it is in ABAC mode.
    const pulls = settings.registries
      .map(scopeAt)
      .flatMap((registry) => [grant("acrPull", registry), grant("repositoryReader", registry)]);
    const assignments = assignRoles(`${name}.nodes`, identity, pulls, { parent: this });

    this.resourceId = after(identity.resourceId, assignments);
    const assign = [grant("identityOperator", { key: "node-identity", id: identity.resourceId })];
    this.grants = { nodePoolManagement: assign, disk: assign };
    const config = pulumi
      .all([azure.tenantId, this.resourceId])
      .apply(([tenantId, id]) => pullMachineConfig(azure.cloud, tenantId, id));
    // The dot keeps it apart from the names that a pool's own machine configs may have.
    this.machineConfigs = settings.machineConfig ? { "acr.node-identity": config } : {};
    this.registerOutputs();
  }

  private existing(
    settings: NodeIdentitySettings & { readonly type: "existing" },
    { subscriptionId }: AzureContext,
    path: string,
  ): { readonly resourceId: string; readonly principalId: pulumi.Input<string> } {
    const { id: resourceId, principalId = "", registries } = settings;
    if (principalId || registries.length === 0) return { resourceId, principalId };
    const { resourceGroup: resourceGroupName, name: resourceName } = partsOf(resourceId);
    const found = subscriptionId.apply((ours) => {
      refuse(under(path, nodeIdentityProblems(settings, ours)));
      return getUserAssignedIdentityOutput({ resourceGroupName, resourceName }, { parent: this });
    });
    return { resourceId, principalId: found.principalId };
  }
}
