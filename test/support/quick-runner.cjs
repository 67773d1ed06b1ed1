/**
 * Preloaded into the Pulumi SDK's runners and `rehearse` in test/engine, where it spares them work that no test looks
 * at. test/first-run and test/install run the SDK as it is.
 */
const Module = require("node:module");
const v8 = require("node:v8");

/** These export only functions, which few programs call, and load TypeScript's compiler and most of npm. */
const SERIALIZERS = /closure\/(serializeClosure|codePaths)$/;

function loadedAtFirstCall(load) {
  const forward =
    (name) =>
    (...args) =>
      load()[name](...args);
  return new Proxy({}, { get: (_, name) => name === "__esModule" || forward(name) });
}

function withoutStackTraces(original) {
  return function traceless(...args) {
    const limit = Error.stackTraceLimit;
    Error.stackTraceLimit = undefined;
    try {
      return original(...args);
    } finally {
      Error.stackTraceLimit = limit;
    }
  };
}

/** tsx would scan every package's JavaScript for `import`, and Node.js would read its source map. */
function leavePackagesToNode(nodesLoader) {
  const current = Module._extensions[".js"];
  Module._extensions[".js"] = (module, file) =>
    (file.includes("node_modules") ? nodesLoader : current)(module, file);
  process.setSourceMapsEnabled(false);
}

function quicken() {
  const [nodesLoader, { require: original }] = [Module._extensions[".js"], Module.prototype];
  let started = false;
  Module.prototype.require = function (name) {
    if (!/@pulumi.pulumi/.test(this.filename)) return original.call(this, name);
    // By the SDK's first `require`, a project's own preloads have run.
    if (!started) leavePackagesToNode(nodesLoader);
    started = true;
    if (SERIALIZERS.test(name)) return loadedAtFirstCall(() => original.call(this, name));
    const loaded = original.call(this, name);
    // The leak detector stays on. It and the source positions take a stack trace for each promise and resource.
    if (name.endsWith("/debuggable") && loaded.debuggablePromise?.name === "debuggablePromise")
      loaded.debuggablePromise = withoutStackTraces(loaded.debuggablePromise);
    if (name === "./resource" && loaded.Resource) loaded.Resource.callsites = () => [];
    return loaded;
  };
}

const isRunner = /@pulumi.pulumi.cmd/.test([process.argv[1], ...process.execArgv].join());
// A run ends before optimized code has paid for its compilation.
if (isRunner) v8.setFlagsFromString("--no-opt");
if (isRunner || process.argv[2] === "rehearse") quicken();
