/**
 * What the operator knows of a release. It shares no code with the product, whose reading of versions it tests.
 * Source: openshift/hypershift at 3ee9615, support/supportedversion/version.go.
 */
import { SemVer } from "semver";

const UNKNOWN_VERSION = "unknown";
/** The operator reads the version from the image itself, so an architecture or a mirror's suffix is no part of it. */
const VERSION_IN_TAG =
  /:(\d+\.\d+\.\d+(?:-(?:ec|rc)\.\d+|-0\.(?:nightly|ci)[a-z0-9-]*?-\d{4}-\d\d-\d\d-\d{6})?)[^/]*$/;
/** 5.0 is also 4.23. */
const V5_MINOR_OFFSET = 23;
const MAX_SKEW = 3;

/** No registry is asked here, so an image that is named by digest alone has no known version. */
export function versionOf(image: string): string {
  return VERSION_IN_TAG.exec(image)?.[1] ?? UNKNOWN_VERSION;
}

function asV4(text: string): SemVer {
  return new SemVer(text.replace(/^5\.(\d+)/, (_, minor) => `4.${Number(minor) + V5_MINOR_OFFSET}`));
}

export function minorOf(version: string): number {
  return version === UNKNOWN_VERSION ? NaN : asV4(version).minor;
}

/** A release's candidates have its code. An unknown version is taken to be new. */
export function isBefore(version: string, release: string): boolean {
  return version !== UNKNOWN_VERSION && asV4(version).compareMain(asV4(release)) < 0;
}

/** Why the operator refuses a pool of this version under this control plane, if it does. */
export function skewError(pool: string, controlPlane: string): string | undefined {
  if ([pool, controlPlane].includes(UNKNOWN_VERSION)) return undefined;
  if (asV4(pool).compare(asV4(controlPlane)) > 0)
    return `the NodePool's version ${pool} is higher than the HostedCluster's ${controlPlane}`;
  if (minorOf(controlPlane) - minorOf(pool) > MAX_SKEW)
    return `the NodePool's version ${pool} is too old for the HostedCluster's ${controlPlane}`;
  return undefined;
}
