#!/usr/bin/env node
// Starts the binary from this platform's package. Only people come this way: `hookgate setup`
// registers the binary itself, so no event of an agent waits for Node.
const { spawnSync } = require("node:child_process");

const { platform, arch } = process;
const name = `hookgate-${platform}-${arch}`;

/** @returns {string} */
function binary() {
  try {
    return require.resolve(`${name}/hookgate${platform === "win32" ? ".exe" : ""}`);
  } catch {
    console.error(`hookgate: the package ${name} is not installed. Either there is none for this`);
    console.error("platform, or hookgate was installed without its optional dependencies.");
    process.exit(1);
  }
}

const { error, signal, status } = spawnSync(binary(), process.argv.slice(2), { stdio: "inherit" });
if (error) throw error;
if (signal) process.kill(process.pid, signal);
process.exit(status ?? 1);
