import { nameProblems, type UsedName } from "../../model/azure/patterns";
import { chooseNames, type ChosenNames } from "../../model/cluster/naming/names";
import { namingSettings } from "../../model/cluster/naming/settings";
import { parse } from "../../model/schema/parse";
import { under } from "../../model/schema/problem";
import type { NamingInputs } from "../inputs.generated";
import { refuse } from "../pulumi/errors";
import type { AzureInputs } from "./context";

interface NamedArgs {
  readonly azure: AzureInputs;
  readonly clusterName: string;
  readonly infraId: string;
  readonly naming?: NamingInputs;
}

/** The names of a cluster's part. It throws if a pattern is wrong, or if Azure would refuse a name that the part uses. */
export function checkedNames(
  component: string,
  { azure, clusterName, infraId, naming }: NamedArgs,
  usedOf: (names: ChosenNames) => UsedName[],
): ChosenNames {
  if (naming === undefined) return chooseNames({ clusterName, infraId });
  const { settings: patterns, problems } = parse(namingSettings, naming);
  refuse(under(`${component}.naming`, problems));
  const location = typeof azure.location === "string" ? azure.location : undefined;
  const names = chooseNames({ clusterName, infraId, location }, patterns);
  refuse(under(component, nameProblems(patterns, usedOf(names))));
  return names;
}
