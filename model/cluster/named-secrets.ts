/** Settings that name a secret for each generation of a key. */
import { z } from "zod";
import { type Field, matching } from "../schema/fields";
import { type Problem, when } from "../schema/problem";

export function byGeneration(value: Field<string>): z.ZodDefault<z.ZodRecord<Field<string>, Field<string>>> {
  return z.record(matching(/^[1-9]\d*$/, "a generation; use 1, 2 and so on"), value).default({});
}

/** A key that is not plain yet is checked later. */
export function namedSecretProblems(
  path: string,
  name: string,
  secrets: Readonly<Record<string, unknown>>,
  errorIn: (key: string) => string | undefined,
): Problem[] {
  if (!/^[\w-]{1,100}$/.test(name)) {
    const message = "is not the name of a secret; put the key in a secret of its own, and name that here";
    return [{ path, message }];
  }
  const key = Object.hasOwn(secrets, name) ? secrets[name] : undefined;
  const error = typeof key === "string" ? errorIn(key) : undefined;
  return [
    ...when(
      key === undefined,
      path,
      `there is no secret "${name}"; run \`pulumi config set --secret ${name} < KEY\``,
    ),
    ...when(error, path, `the key in "${name}" ${error}`),
  ];
}
