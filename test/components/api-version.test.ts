import { expect, it } from "vitest";
import { PROGRAMS } from "../stored-state/programs";
import { succeeded } from "../support/stack";

it.for(Object.entries(PROGRAMS))(
  "no Azure resource of the program %s is written when the provider's default API version moves",
  async ([, program]) => {
    const ours = succeeded(await program()).resources.filter(
      ({ type, urn }) => type.startsWith("azure-native:") && urn.includes("hypershift-azure:index:"),
    );
    const exposed = ours.filter(
      ({ options }) => !options.ignoreChanges.some((path) => path === "azureApiVersion" || path === "*"),
    );
    expect(exposed.map(({ type, name }) => `${type} ${name}`)).toEqual([]);
  },
);
