/** Registers recorded resources through their SDK classes, in the same order, with no components and no checks. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import * as pulumi from "@pulumi/pulumi";
import type { Registered } from "../../../testing";
import { withValueAt, valueAt } from "../../../testing/values";

type ResourceClass = new (
  name: string,
  inputs: unknown,
  opts: pulumi.CustomResourceOptions,
) => pulumi.CustomResource;

const load = createRequire(__filename);

function classOf(type: string): ResourceClass {
  const [provider, module = "", kind = ""] = type.split(":");
  if (module === "providers") return load(`@pulumi/${kind}/provider`).Provider;
  if (module.startsWith("hypershift")) return load("@pulumi/kubernetes/apiextensions").CustomResource;
  const submodule = module.startsWith("index/") ? "" : `/${module.replace(/\..*\//, "/")}`;
  return load(`@pulumi/${provider}${submodule}`)[kind];
}

const recorded: Registered[] = JSON.parse(readFileSync(new pulumi.Config().require("recording"), "utf8"));
const made = new Map<string, pulumi.CustomResource>();

for (const { urn, type, name, inputs, secretInputs, dependencies, provider } of recorded) {
  const withSecrets = secretInputs.reduce<unknown>(
    (all, path) => withValueAt(all, path, pulumi.secret(valueAt(inputs, ...path))),
    inputs,
  );
  const resource = new (classOf(type))(`${name}-${made.size}`, withSecrets, {
    dependsOn: dependencies.flatMap((other) => made.get(other) ?? []),
    provider: made.get(provider ?? "") as pulumi.ProviderResource | undefined,
  });
  made.set(urn, resource);
}
