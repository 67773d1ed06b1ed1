/** The rules against what we did not write. */
import { beforeEach, expect, it } from "vitest";
import type { Resource } from "../../model/graph/resource";
import { RULES } from "../../policy/rules";
import { needsReferenceData, referenceJson, referenceYaml } from "../support/reference";
import { broken } from "./support";

beforeEach(needsReferenceData);

const resource = (type: string, name: string, inputs: unknown): Resource => ({
  urn: `urn:pulumi:dev::project::${type}::${name}`,
  type,
  inputs,
});

const objectsOf = (file: string) =>
  referenceYaml(`hypershift/cli/${file}`)
    .filter(Boolean)
    .map((object) =>
      resource(
        `kubernetes:${object.apiVersion.replace(/^v1$/, "core/v1")}:${object.kind}`,
        object.metadata.name,
        object,
      ),
    );

const brokenRules = (resources: Resource[]) =>
  RULES.filter(({ id, isOptIn }) => !isOptIn && broken(id, resources).length > 0).map(({ id }) => id);

it("finds nothing in upstream's rendered operator but its floating tag", () => {
  expect(brokenRules(objectsOf("install-resources.yaml"))).toEqual(["operator-pinned"]);
});

it("notices any role or service account that is filtered out of that render", () => {
  const objects = objectsOf("install-resources.yaml");
  const referenced = objects.filter(({ type }) => /:(Role|ClusterRole|ServiceAccount)$/.test(type));
  expect(referenced).toHaveLength(6);
  for (const dropped of referenced) {
    expect(
      broken(
        "bindings-resolve",
        objects.filter((object) => object !== dropped),
      ),
      dropped.urn,
    ).not.toEqual([]);
  }
});

it.each([
  ["cluster-public.yaml", ["supported-release", "highly-available", "deletion-protected"]],
  ["cluster-external-dns.yaml", ["supported-release", "deletion-protected"]],
  ["cluster-kms.yaml", ["supported-release", "highly-available", "deletion-protected"]],
  [
    "cluster-zones.yaml",
    ["supported-release", "highly-available", "deletion-protected", "encrypted-at-host"],
  ],
])("reads upstream's %s, a 4.21 cluster", (file, expected) => {
  expect(brokenRules(objectsOf(file))).toEqual(expected);
});

it("agrees with Azure's own definitions on which built-in roles can assign roles", () => {
  const roles: any[] = referenceJson("azure/built-in-roles.json");
  const granting = (make: (role: any) => Resource) =>
    roles.filter((role) => broken("no-role-granting", [make(role)]).length > 0).map(({ name }) => name);
  const byActions = granting((role) => resource("azure-native:authorization:RoleDefinition", "role", role));
  const byId = granting((role) =>
    resource("azure-native:authorization:RoleAssignment", "assignment", { roleDefinitionId: role.id }),
  );
  expect(byActions).toContain("Owner");
  expect(byId).toEqual(byActions);
});
