/** The provider that programs in other languages call. It constructs the same classes as a TypeScript program does. */
import { readFileSync } from "node:fs";
import * as pulumi from "@pulumi/pulumi";
import { componentProvider } from "./components";

/** @param args The plugin's command line, which has the engine's address. */
export function serve(schemaFile: string, args: string[]): Promise<void> {
  return pulumi.provider.main(componentProvider(readFileSync(schemaFile, "utf8"), process.cwd()), args);
}
