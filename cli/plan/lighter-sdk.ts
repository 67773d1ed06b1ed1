/** Spares the Pulumi SDK work that a plan has no use for. Import this before anything that loads the SDK. */
import { createRequire } from "node:module";

const load = createRequire(__filename);

interface Sdk {
  mergeOptions(own: unknown, added?: { aliases?: readonly { type?: string }[] }): unknown;
}

const sdk: Sdk = load("@pulumi/pulumi");
const { mergeOptions } = sdk;

// azure-native aliases each resource to every API version it ever had. No mock state holds those, and working out
// their URNs is three quarters of a run.
sdk.mergeOptions = (own, added) => {
  const isHistory = added?.aliases?.every(({ type }) => type?.startsWith("azure-native:"));
  return mergeOptions(own, isHistory ? { ...added, aliases: [] } : added);
};
