import * as pulumi from "@pulumi/pulumi";
import { partsOf } from "../../model/azure/resource-id";
import { type AzureContext, azureId, existingGroup, type Group } from "../azure/context";
import { after } from "../pulumi/outputs";

/** A resource that we create or that exists already, with the resource group around it. */
export interface Located {
  readonly id: pulumi.Output<string>;
  readonly name: pulumi.Input<string>;
  readonly group: Group;
  /** Absent when it is not ours. */
  readonly resource?: pulumi.Resource;
}

export function existingAt(azure: AzureContext, id: string): Located {
  const { name, resourceGroup } = partsOf(id);
  return { id: pulumi.output(id), name, group: existingGroup(azure, resourceGroup) };
}

export function createdIn(
  azure: AzureContext,
  group: Group,
  type: string,
  plainName: string,
  resource: pulumi.Resource,
): Located {
  const name = after(plainName, [resource]);
  return { id: azureId(azure, group.name, type, name), name, group, resource };
}
