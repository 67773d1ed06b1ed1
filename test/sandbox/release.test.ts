import { expect, it } from "vitest";
import { skewError, versionOf } from "../../sandbox/hypershift/release";
import { build, devConfig, one } from "../support/stack";

const OCP = "quay.io/openshift-release-dev/ocp-release";
const DIGEST = `@sha256:${"0".repeat(64)}`;
const NIGHTLY = "4.22.0-0.nightly-2026-01-02-030405";

it.for([
  [`${OCP}:4.22.9-multi`, "4.22.9"],
  [`${OCP}:5.0.0-rc.1-x86_64`, "5.0.0-rc.1"],
  [`${OCP}:4.22.9-multi${DIGEST}`, "4.22.9"],
  ["mirror.example.com:5000/ocp:4.22.9-ours", "4.22.9"],
  [`registry.example.com/ocp/release:${NIGHTLY}`, NIGHTLY],
  [`${OCP}${DIGEST}`, "unknown"],
] as const)(
  "the stand-in reports %s as %s, and a stack waits for no other version",
  async ([release, version]) => {
    expect(versionOf(release)).toBe(version);
    const { annotations } = one(await build(devConfig({ release })), "HostedCluster").inputs.metadata;
    const awaited = /\.version\}=([^"]+)/.exec(annotations["pulumi.com/waitFor"])?.[1];
    expect(release.startsWith(`${OCP}:`) ? [version] : [version, undefined]).toContain(awaited);
  },
);

it.for([
  ["4.22.9", "4.22.9", undefined],
  ["4.22.10", "4.22.9", "higher"],
  ["5.0.0", "4.22.9", "higher"],
  ["4.21.0", "5.1.0", undefined],
  ["4.21.0", "5.2.0", "too old"],
  ["unknown", "4.22.9", undefined],
] as const)("a pool of %s under a control plane of %s is refused as: %s", ([pool, controlPlane, words]) => {
  expect(skewError(pool, controlPlane)).toEqual(words && expect.stringContaining(words));
});
