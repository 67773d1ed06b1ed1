/** What no two clusters may share. A stack's settings and the policy pack's resources are both checked against this. */

const IMPERSONATION = "so each could act as the other; give each its own";
const UNIQUE = "and there can be only one; change one of them";

/** Each kind as a message names it, and why it cannot be shared. */
export const EXCLUSIVE = {
  issuer: IMPERSONATION,
  "storage account name": IMPERSONATION,
  "signing key": IMPERSONATION,
  "client ID": IMPERSONATION,
  "infra ID": UNIQUE,
  "control plane namespace": UNIQUE,
  "vault name": UNIQUE,
  NodePool: UNIQUE,
  Secret: UNIQUE,
  ConfigMap: UNIQUE,
  domain: UNIQUE,
  "host name": UNIQUE,
  "resource group": "so each could delete the other's machines; give each its own",
  "private cluster's VNet": "and their private zones would clash; give each its own",
};

/** Something that its owner must have to itself. Keys are compared, and `what` goes in the message. */
export interface Claim {
  /** Undefined while the value is unknown, or when there is none. */
  readonly key: string | undefined;
  readonly what: string;
}

/** `within` names the place in which the value must be unique, when that is not everywhere. */
export function claim(kind: keyof typeof EXCLUSIVE, value: string | undefined, within = ""): Claim {
  return { key: value && `${kind} ${within} ${value.toLowerCase()}`, what: `the ${kind} "${value}"` };
}

/** Remembers who claimed each key first. */
export class Claims<Owner> {
  private readonly owners = new Map<string, Owner>();

  /** Returns the other owner that made the same claim earlier, if there is one. */
  add({ key }: Claim, owner: Owner): Owner | undefined {
    if (!key) return undefined;
    const first = this.owners.get(key) ?? owner;
    this.owners.set(key, first);
    return first === owner ? undefined : first;
  }
}
