import { readFileSync } from "node:fs";
import { join } from "node:path";
import { rootCertificates } from "node:tls";
import { parse } from "yaml";
import { isPlainObject } from "../../model/schema/objects";
import { certificate } from "../support/certificates";
import { ROOT, type Snippet } from "./pages";

const NAMESPACE = "hypershift-azure";

/** For the files that a reader has and the repository does not. */
export const READERS_FILES: Record<string, string> = {
  sshKey: "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl you@example.com",
  certificate: certificate("server", "ca"),
  trustBundle: rootCertificates[0],
};

export const isStackConfig = ({ language, marks, text }: Snippet) =>
  language === "yaml" && !marks.other && !/^apiVersion:/m.test(text);

/** The whole stack file that a snippet stands for. CONTRIBUTING.md has the convention. */
export function stackFileOf({ marks, text }: Snippet): { config: any } {
  const written = parse(text, (key, value) => (value?.file && READERS_FILES[key as string]) || value);
  const config = namespaced(
    marks.at
      ? marks.at.split(".").reduceRight((inner, key) => ({ [key]: inner }), written)
      : (written.config ?? written),
  );
  if (config[`${NAMESPACE}:platform`]) return { config };
  const base = parse(readFileSync(join(ROOT, marks.over ?? "Pulumi.dev.yaml"), "utf8"));
  return { config: merged(namespaced(base.config), config) };
}

function namespaced(config: object) {
  return Object.fromEntries(
    Object.entries(config).map(([key, value]) => [key.includes(":") ? key : `${NAMESPACE}:${key}`, value]),
  );
}

function merged(base: any, over: any): any {
  if (!isPlainObject(base) || !isPlainObject(over)) return over;
  // A reader who pastes `autoscaling` takes `replicas` out, and one who changes `type` drops the old type's settings.
  const { replicas, autoscaling, ...rest } = base;
  const size = over.replicas !== undefined || over.autoscaling ? {} : { replicas, autoscaling };
  if (over.type && over.type !== base.type) return over;
  const changed = Object.entries(over).map(([key, value]) => [key, merged(base[key], value)]);
  return JSON.parse(JSON.stringify({ ...rest, ...size, ...Object.fromEntries(changed) }));
}
