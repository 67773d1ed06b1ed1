/** A small program that uses the library, as a user's would. */
import type * as pulumi from "@pulumi/pulumi";
import { Cluster, type ClusterArgs, Platform, type PlatformArgs } from "../../components";
import { PULL_SECRET } from "./stack";

type Options = pulumi.ComponentResourceOptions;

export function newPlatform(args: Partial<PlatformArgs> = {}, opts?: Options) {
  const dns = { baseDomain: "example.com", resourceGroup: "dns" };
  return new Platform("hub", { location: "eastus", dns, management: { name: "hub" }, ...args }, opts);
}

export function newCluster(args: Record<string, unknown> = {}, opts?: Options) {
  const { platform = newPlatform() } = args;
  const own = { pullSecret: PULL_SECRET, release: "4.22.9", nodePools: { workers: {} }, ...args, platform };
  return new Cluster("demo", own as ClusterArgs, opts);
}
