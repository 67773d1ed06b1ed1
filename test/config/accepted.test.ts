import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { folderWith } from "../cli/support";
import { type Config } from "../support/sandbox";
import {
  build,
  changesOf,
  devConfig,
  entryOf,
  NSG,
  one,
  pemOf,
  PULL_SECRET,
  readConfig,
  rsaKey,
  specOf,
  VNET,
} from "../support/stack";

const key = rsaKey();
const withKey = (pem: string) =>
  devConfig({ issuer: { signingKey: { secrets: { 1: "key" } } } }, {}, { key: pem });
const pool = (workers: Config | null) => devConfig({ nodePools: { workers } });
const subnet = (subnetId: string, securityGroupId: string) =>
  devConfig({ network: { type: "existingSubnet", subnetId, securityGroupId } });
const windows = (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
const CERTIFICATE = readFileSync("test/stored-state/certificate.pem", "utf8");
const SSH_KEY = "ssh-ed25519 AAAAC3Nz me@example.com\n";

/** What was typed, that config, and its clean form. */
const CASES: [string, Config, Config][] = [
  ["a signing key in PKCS#8", withKey(pemOf(key, "pkcs8")), withKey(pemOf(key))],
  ["a signing key with a byte order mark and CRLF", withKey(windows(pemOf(key))), withKey(pemOf(key))],
  ["a signing key pasted on one line", withKey(pemOf(key).replaceAll("\n", "\\n")), withKey(pemOf(key))],
  [
    "IDs as the portal and az print them",
    subnet(
      ` ${VNET.replace("resourceGroups", "resourcegroups").replace("virtualNetworks", "VIRTUALNETWORKS")}/Subnets/a/`,
      NSG.toLowerCase(),
    ),
    subnet(`${VNET}/subnets/a`, NSG),
  ],
  ["zones as numbers, in any order", pool({ zones: [3, 1, 2] }), pool({ zones: ["1", "2", "3"] })],
  [
    "numbers and flags as text",
    pool({ replicas: "3", autoRepair: "true" }),
    pool({ replicas: 3, autoRepair: true }),
  ],
  [
    "keys left empty",
    devConfig({ network: null, nodePools: { workers: null } }, {}, { tags: "" }),
    devConfig(),
  ],
  [
    "a release as its image",
    devConfig({ release: "quay.io/openshift-release-dev/ocp-release:4.22.9-multi" }),
    devConfig(),
  ],
  [
    "certificates pasted with indentation",
    devConfig({ trustBundle: CERTIFICATE.replace(/^.*$/gm, "  $& ") }),
    devConfig({ trustBundle: CERTIFICATE }),
  ],
  ["a release with a v", devConfig({ release: "v4.22.9" }), devConfig()],
  [
    "an operator version that YAML read as a number",
    devConfig({}, { operator: { version: 5 } }),
    devConfig({}, { operator: { version: "5.0" } }),
  ],
  ["a region as the portal shows it", devConfig({}, {}, { "azure-native:location": "East US" }), devConfig()],
  [
    "a domain in capitals, with a final dot",
    devConfig({}, {}, { dns: { baseDomain: "Example.COM.", resourceGroup: "shared" } }),
    devConfig(),
  ],
  ["a volume's size in a smaller unit", devConfig({ etcdStorage: { size: "8192Mi" } }), devConfig()],
  ["a tag that is a number", devConfig({ tags: { center: 4711 } }), devConfig({ tags: { center: "4711" } })],
  [
    "a pull secret saved on Windows",
    devConfig({}, {}, { pullSecret: windows(JSON.stringify(JSON.parse(PULL_SECRET), null, 2)) }),
    devConfig(),
  ],
];

it.for(CASES)("takes %s as the clean form", async ([, typed, clean]) => {
  expect(changesOf(await build(typed, { previous: await build(clean) }))).toEqual([]);
});

it("puts PKCS#1 in the Secret, which is all that HyperShift parses", async () => {
  const run = await build(withKey(pemOf(key, "pkcs8")));
  expect(entryOf(one(run, "Secret", "demo.signing-key"), "key")).toBe(pemOf(key));
});

it.for([
  ["mirror.example.com/release:4.22.3-multi", "4.22.3"],
  [`mirror.example.com/release:4.22.3@sha256:${"a".repeat(64)}`, "4.22.3"],
  [`mirror.example.com/release@sha256:${"a".repeat(64)}`, undefined],
] as const)(
  "takes the release %s as it is, and waits for its version or warns that it has none",
  async ([image, version]) => {
    const run = await build(devConfig({ release: image }));
    expect(specOf(run).release.image).toBe(image);
    const states = one(run, "HostedCluster").inputs.metadata.annotations["pulumi.com/waitFor"];
    expect(/\.version\}=([^"]+)/.exec(states)?.[1]).toBe(version);
    expect(run.warnings.join().includes("names no version")).toBe(!version);
  },
);

it.for([
  ["30m", "30m0s"],
  ["90s", "1m30s"],
  ["60m", "1h0m0s"],
  [0, "0s"],
])("writes the duration %s as Go does, %s, since the operator would", ([drainTimeout, inGo]) => {
  const { settings } = readConfig(pool({ drainTimeout }));
  expect(settings?.clusters.demo?.nodePools.workers?.drainTimeout).toBe(inGo);
});

it("takes 4.21 from one who accepts broken storage", async () => {
  const run = await build(devConfig({ release: "4.21.0", acceptBrokenStorage: true }));
  expect(JSON.parse(one(run, "HostedCluster").inputs.metadata.annotations["pulumi.com/waitFor"])).toEqual([
    "condition=Available",
  ]);
});

it.for([
  ["UTF-8", Buffer.from(SSH_KEY)],
  ["UTF-8 with a byte order mark and CRLF", Buffer.from(windows(SSH_KEY))],
  ["UTF-16, as PowerShell writes it", Buffer.from(windows(SSH_KEY), "utf16le")],
  ["with no final line end", Buffer.from(SSH_KEY.trim())],
] as const)("reads a file saved as %s", async ([, bytes]) => {
  const run = await build(devConfig({ sshKey: { file: join(folderWith({ "id.pub": bytes }), "id.pub") } }));
  expect(entryOf(one(run, "Secret", "demo.ssh-key"), "id_rsa.pub")).toBe(SSH_KEY);
});
