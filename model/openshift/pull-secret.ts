import { cleanText } from "../schema/text";

const REMEDY =
  "download it from console.redhat.com/openshift/install/pull-secret, then run `pulumi config set --secret pullSecret < FILE`";

type Login = Partial<Record<"auth" | "password" | "identitytoken", unknown>>;

/** Never quotes the text, as JSON.parse's own error would. */
export function pullSecretError(text: string): string | undefined {
  if (text.trim() === "") return `is missing; ${REMEDY}`;
  if (text.includes("\0")) return "was saved as UTF-16; save it as UTF-8 and set it again";
  let auths: unknown;
  try {
    auths = (JSON.parse(cleanText(text)) as { auths?: unknown }).auths;
  } catch {
    return `is not JSON (give the file's content, not its name); ${REMEDY}`;
  }
  const logins = Object.entries((typeof auths === "object" && auths) || {}) as [string, Login | null][];
  if (logins.length === 0) return `has no registries under "auths"; ${REMEDY}`;
  // As in Docker's own config.json, whose passwords are in the system's keychain.
  const [empty] = logins.find(([, login]) => !login?.auth && !login?.password && !login?.identitytoken) ?? [];
  return empty === undefined ? undefined : `has no "auth" for ${JSON.stringify(empty)}; add it, or ${REMEDY}`;
}

/** The same bytes however the file was saved, so that saving it again changes nothing. */
export function tidyPullSecret(text: string): string {
  return JSON.stringify(JSON.parse(cleanText(text)));
}
