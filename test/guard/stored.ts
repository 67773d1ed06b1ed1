import type { Run } from "../../testing";
import { withValueAt } from "../../testing/values";

/** The state as release 0.1.0 left it, with the guard's first values and no ConfigMap. */
export const asStoredBefore = (run: Run): Run => ({
  ...run,
  resources: run.resources
    .filter(({ name }) => !/\.record(\.|$)/.test(name))
    .map((resource) => {
      const [inputs, outputs] = [resource.inputs, resource.outputs].map((values): any =>
        withValueAt(values, ["keepers", "has record"], undefined),
      );
      return { ...resource, inputs, outputs };
    }),
});
