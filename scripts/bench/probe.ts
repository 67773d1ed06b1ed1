/** Preloaded by `usageOf`. At exit it reports the process's peak memory, and the SDK modules that were required. */
import { writeSync } from "node:fs";
import type { Usage } from "./measure";

const isSdk = (file: string): boolean => /node_modules[\\/]@pulumi[\\/]/.test(file);

process.on("exit", () => {
  const sdkModules = Object.keys(require.cache).filter(isSdk);
  const usage: Usage = { peakBytes: process.resourceUsage().maxRSS * 1024, sdkModules };
  writeSync(3, JSON.stringify(usage));
});
