import { readFileSync } from "node:fs";
import { RE2JS } from "re2js";
import ts from "typescript";
import { beforeEach, expect, it } from "vitest";
import { IMMUTABLE_PATHS, RESTRICTED_PATHS } from "../../model/upstream/specs.generated";
import { FACTS, generatedFacts, generatedSpecs, SPECS } from "../../scripts/generate";
import { needsReferenceData, referenceYaml } from "../support/reference";

beforeEach(needsReferenceData);

it("has the types that `npm run generate` writes from the CRDs", async () =>
  expect(readFileSync(SPECS, "utf8"), "run `npm run generate`").toBe(await generatedSpecs()));

it("has the facts that `npm run generate` writes from the CRDs, with patterns that compile", async () => {
  const text = readFileSync(FACTS, "utf8");
  expect(text, "run `npm run generate`").toBe(await generatedFacts());
  const patterns: string[] = [];
  JSON.parse(text, (key, value) => (key === "patterns" && patterns.push(...(value ?? [])), value));
  expect(patterns.map((pattern) => RE2JS.compile(pattern)).length).toBeGreaterThan(50);
});

it.for([
  ["HostedCluster", "hostedclusters-Hypershift-Default", ["autoNode"]],
  ["NodePool", "nodepools-Default", []],
] as const)(
  "has the fields and rules of the %s CRD, but for those of other clouds",
  ([kind, file, elsewhere]) => {
    const { spec } = referenceYaml(`hypershift/crds/5.1/${file}.crd.yaml`)[0].spec.versions[0].schema
      .openAPIV3Schema.properties;
    const program = ts.createProgram([SPECS], { strict: true, lib: ["lib.es5.d.ts"], types: [] });
    const checker = program.getTypeChecker();
    const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(SPECS)!)!);
    const root = checker.getDeclaredTypeOfSymbol(exported.find(({ name }) => name === `${kind}Spec`)!);
    const fieldsOf = (type: ts.Type): ts.Symbol[] => {
      const present = type.getNonNullableType();
      if (checker.isArrayType(present)) return fieldsOf(present.getNumberIndexType()!);
      return present.flags & ts.TypeFlags.Object ? present.getProperties() : [];
    };
    const invented = (type: ts.Type, schema: any, path: string): string[] =>
      fieldsOf(type).flatMap((field) => {
        const child = (schema.items ?? schema).properties?.[field.name];
        const at = `${path}.${field.name}`;
        return child ? invented(checker.getTypeOfSymbol(field), child, at) : [at];
      });
    expect(invented(root, spec, "spec")).toEqual([]);
    expect([...fieldsOf(root).map(({ name }) => name), ...elsewhere].sort()).toEqual(
      Object.keys(spec.properties).sort(),
    );

    // A rule on an object may be about one of its fields, so a path below it counts.
    const calledImmutable = (schema: any, path: string): string[] => [
      ...(schema["x-kubernetes-validations"]?.some(
        ({ message, rule }: any) => /immutable/.test(message) || /\bself == oldSelf$/.test(rule),
      )
        ? [path]
        : []),
      ...Object.entries(schema.properties ?? {}).flatMap(([key, child]) =>
        calledImmutable(child, `${path}${key}.`),
      ),
    ];
    const paths = calledImmutable(spec, "").filter(
      (path) => !/^(platform\.(?!azure|type)|autoNode)|swift/.test(path),
    );
    expect(paths.length).toBeGreaterThan(3);
    expect(
      paths.filter((path) => !IMMUTABLE_PATHS[kind].some((known) => `${known}.`.startsWith(path))),
    ).toEqual([]);
  },
);

it("tells a value that cannot change from one that can change in some ways", () => {
  expect(IMMUTABLE_PATHS.HostedCluster).toEqual(
    expect.arrayContaining([
      "infraID",
      "services",
      "platform.azure.private.type",
      "secretEncryption.kms.azure.keyVaultType",
    ]),
  );
  expect(RESTRICTED_PATHS.HostedCluster).toEqual(
    expect.arrayContaining(["secretEncryption", "platform.azure.private", "platform.azure.topology"]),
  );
});
