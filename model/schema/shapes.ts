/** Settings whose TypeScript type says more than zod can infer. */
import { z } from "zod";
import { plain } from "./setting";

/** Makes the keys of each pair exclude each other, for the parser and for the generated argument types. */
export function exclusive<S extends z.ZodObject>(schema: S, ...pairs: (readonly [string, string])[]): S {
  const checks = pairs.map(([first, second]) =>
    z.refine<Record<string, unknown>>((map) => map[first] === undefined || map[second] === undefined, {
      path: [second],
      message: `contradicts ${first}, which is set too; keep one of them`,
    }),
  );
  return schema.check(...checks).meta({ exclusive: pairs });
}

export function patchOf(
  kind: "HostedCluster" | "NodePool",
): z.ZodOptional<z.ZodRecord<z.ZodString, z.ZodUnknown>> {
  const description = `A patch of the ${kind}'s \`spec\`, for any field that has no setting. Maps merge, and \`null\` removes a field.`;
  return plain(z.record(z.string(), z.unknown()).optional(), description).meta({ patches: kind });
}
