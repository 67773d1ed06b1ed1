import { dirname, join } from "node:path";
import ts from "typescript";
import { ROOT, type Snippet } from "./pages";

/** The compiler's complaints about each snippet, as a user's file beside the others of its page. */
export function typeErrors(snippets: Snippet[]): Map<Snippet, string[]> {
  const files = new Map<string, string>();
  const spans = new Map<Snippet, { file: string; start: number; end: number }>();
  let file = "";
  for (const [index, snippet] of snippets.entries()) {
    const { page, marks, text } = snippet;
    if (!marks.continued) file = join(ROOT, `${page}.snippets`, marks.file ?? `${index}.ts`);
    const before = files.get(file) ?? "";
    files.set(file, `${before}${text}\n`);
    spans.set(snippet, { file, start: before.length, end: before.length + text.length });
  }
  const program = programOf(files);
  return new Map(
    [...spans].map(([snippet, { file, start, end }]) => {
      const source = program.getSourceFile(file)!;
      const all = [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)];
      const own = all.filter((error) => error.start! >= start && error.start! <= end + 1);
      return [snippet, own.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n"))];
    }),
  );
}

function programOf(files: Map<string, string>) {
  const { config } = ts.readConfigFile(join(ROOT, "tsconfig.json"), ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, ROOT);
  const folders = [...files.keys()].map((file) => dirname(file));
  const host = ts.createCompilerHost(options);
  host.readFile = (file) => files.get(file) ?? ts.sys.readFile(file);
  host.fileExists = (file) => files.has(file) || ts.sys.fileExists(file);
  host.directoryExists = (folder) => folders.includes(folder) || ts.sys.directoryExists(folder);
  return ts.createProgram([...files.keys()], options, host);
}
