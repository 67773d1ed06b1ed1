// Pulumi requires the plugin's folder, which loads this file, and calls what it exports. It builds nothing first.
const { existsSync } = require("node:fs");
const { join } = require("node:path");

module.exports = function start() {
  const root = join(module.path, "..");
  const isCheckout = existsSync(join(module.path, "index.ts"));
  if (isCheckout) {
    // The working directory is the user's project, whose tsconfig.json is not ours.
    process.env.TSX_TSCONFIG_PATH = join(root, "tsconfig.json");
    require("tsx/cjs");
  }
  const { serve } = require(isCheckout ? "./index.ts" : "../dist/provider");
  return serve(root, process.argv.slice(2));
};
