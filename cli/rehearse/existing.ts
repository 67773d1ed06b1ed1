/** A program of the user's own names existing Azure resources in its code, so only a run of it shows which. */
import { parseResourceId } from "../../model/azure/resource-id";
import { NAMESPACE } from "../../config/schema";
import { LOGIN } from "../../testing";
import { runStack } from "../plan/program";
import type { Stack } from "../stack/stack";

/** The IDs that the program uses and does not create. None for the config-driven program, whose config says it all. */
export async function existingInProgram(stack: Stack): Promise<string[]> {
  if (Object.keys(stack.config).some((key) => key.startsWith(`${NAMESPACE}:`))) return [];
  const { resources } = await runStack(stack, {});
  const subscription = stack.config["azure-native:subscriptionId"] ?? LOGIN.subscriptionId;
  const groups = resources
    .flatMap(({ inputs }) => textsIn(inputs.resourceGroupName))
    .map((name) => `/subscriptions/${subscription}/resourceGroups/${name}`);
  const used = [...groups, ...resources.flatMap(({ inputs }) => textsIn(inputs))];
  const created = resources.flatMap(({ id, change }) => (id && change !== "read" ? asFolder(id) : []));
  return [...new Set(used)].filter(
    (id) => parseResourceId(id)?.resourceGroup && !created.some((own) => asFolder(id).startsWith(own)),
  );
}

const asFolder = (id: string): string => `${id.toLowerCase()}/`;

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}
