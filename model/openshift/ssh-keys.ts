/** OpenSSH public keys, read as a node's sshd reads them. Sources: RFCs 4253, 5656 and 8709; OpenSSH's PROTOCOL.u2f. */

/** How many fields each type's data has, with the type itself. */
const FIELD_COUNTS: Readonly<Record<string, number>> = {
  "ssh-rsa": 3,
  "ssh-dss": 5,
  "ssh-ed25519": 2,
  "ecdsa-sha2-nistp256": 3,
  "ecdsa-sha2-nistp384": 3,
  "ecdsa-sha2-nistp521": 3,
  "sk-ssh-ed25519@openssh.com": 3,
  "sk-ecdsa-sha2-nistp256@openssh.com": 4,
};
/** The least that RHEL's default crypto policy allows. */
const MIN_RSA_BITS = 2048;

/** Why nobody could log in with this line of `authorized_keys`, if so. It completes "the key …". */
export function sshKeyError(line: string, fips = false): string | undefined {
  const [type = "", data = ""] = line.split(" ");
  const fields = fieldsOf(Buffer.from(data, "base64"));
  if (!fields || fields[0]?.toString() !== type || fields.length !== FIELD_COUNTS[type])
    return "is cut off, damaged or not a plain public key; copy the whole line of the .pub file";
  const remedy = "make one with `ssh-keygen -t ecdsa`";
  if (type === "ssh-dss") return `is a DSA key, which the nodes do not accept; ${remedy}`;
  if (fips && type.includes("ed25519"))
    return `is an Ed25519 key, which FIPS mode does not accept; ${remedy}`;
  const bits = type === "ssh-rsa" && BigInt(`0x0${fields[2]?.toString("hex")}`).toString(2).length;
  return bits && bits < MIN_RSA_BITS
    ? `has ${bits} bits, but the nodes need ${MIN_RSA_BITS} or more; ${remedy}`
    : undefined;
}

/** Each field follows its length. Undefined when the data ends inside one. */
function fieldsOf(data: Buffer): Buffer[] | undefined {
  const fields = [];
  for (let at = 0; at < data.length;) {
    const end = at + 4 + (at + 4 <= data.length ? data.readUInt32BE(at) : 0);
    if (end > data.length) return undefined;
    fields.push(data.subarray(at + 4, end));
    at = end;
  }
  return fields;
}
