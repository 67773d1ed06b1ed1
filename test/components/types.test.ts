import { join } from "node:path";
import ts from "typescript";
import { beforeAll, expect, it } from "vitest";

const SAMPLE = join(__dirname, "wiring.compile.ts");
let program: ts.Program;
beforeAll(() => {
  const options = {
    strict: true,
    skipLibCheck: true,
    esModuleInterop: true,
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ES2023,
  };
  program = ts.createProgram([SAMPLE], options);
}, 120_000);

it("does not compile crossed wires or contradictory settings", () => {
  const found = program.getSemanticDiagnostics(program.getSourceFile(SAMPLE));
  expect(found.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n"))).toEqual([]);
});
