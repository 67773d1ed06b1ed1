/** Settings whose TypeScript type says more than zod can infer. */
import type { Input } from "@pulumi/pulumi";
import { z } from "zod";
import type { Patch } from "../upstream/specs";

/** `T` with at most one of two keys. */
export type Either<T, A extends string, B extends string> = T & ({ [K in A]?: never } | { [K in B]?: never });

/** Makes two optional keys exclude each other, for the compiler and the parser alike. */
export function either<O, I, A extends string & keyof O, B extends string & keyof O>(
  schema: z.ZodType<O, I>,
  first: A,
  second: B,
): z.ZodType<Either<O, A, B>, Either<I, A, B>> {
  return schema.refine((map) => map[first] === undefined || map[second] === undefined, {
    path: [second],
    message: `contradicts ${first}, which is set too; keep one of them`,
  }) as never;
}

/** `T` with an `Input` allowed at every leaf. */
export type WithInputs<T> = T extends string | number | boolean
  ? Input<T>
  : T extends object
    ? { [K in keyof T]: WithInputs<T[K]> }
    : T;

type Overrides<T> = WithInputs<Patch<T>> | undefined;

export function patchOf<T>(kind: string): z.ZodOptional<z.ZodType<Overrides<T>, Overrides<T>>> {
  return z
    .record(z.string(), z.unknown())
    .optional()
    .meta({ verbatim: true })
    .describe(
      `Merged over the ${kind}'s \`spec\`, for any field not listed here. \`null\` removes a field.`,
    ) as never;
}
