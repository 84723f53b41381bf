// Runs the parts of the test suite: node tests/run.js BUILD_FOLDER [PART|FILE]...
// A FILE under tests/api runs on one Redis, or on a Cluster with FANWIRE_TEST_TOPOLOGY=cluster.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, resolve } from "node:path";
import { ROOT } from "./support/binary.js";
import { temporaryFolder } from "./support/processes.js";
import { startCluster, startRedis } from "./support/redis.js";

const PART_LIMIT = "15m";
// Tests mostly wait, so a few more files than cores keep the machine busy.
const FILES_AT_ONCE = Math.min(availableParallelism() + 1, 8);

const [build, ...chosen] = process.argv.slice(2);
const environment = {
  ...process.env,
  FANWIRE_BIN: resolve(build, "fanwire"),
  FANWIRE_TEST_RECORD: temporaryFolder(),
};

async function execute(command, { env, cwd = ROOT } = {}) {
  const options = { cwd, env: { ...environment, ...env }, stdio: "inherit" };
  const [code] = await once(
    spawn("timeout", ["--foreground", PART_LIMIT, ...command], options),
    "exit",
  );
  return code === 0;
}

function testsIn(folder) {
  const names = readdirSync(join(ROOT, "tests", folder));
  return names.filter((name) => name.endsWith(".test.js")).map((name) => `tests/${folder}/${name}`);
}

function runFiles(files, { atOnce = FILES_AT_ONCE, env } = {}) {
  const flags = ["--test", "--test-reporter=spec", `--test-concurrency=${atOnce}`];
  return execute([process.execPath, ...flags, ...files], { env });
}

async function runFilesOn(start, files, options) {
  const redis = await start();
  try {
    return await runFiles(files, { ...options, env: { FANWIRE_TEST_REDIS: redis.url } });
  } finally {
    await redis.stop();
  }
}

const parts = {
  unit: () => execute(["ctest", "--output-on-failure", `-j${FILES_AT_ONCE}`], { cwd: build }),
  lint: () => execute(["tests/lint", resolve(build)]),
  api: () => runFilesOn(startRedis, testsIn("api")),
  cluster: () => runFilesOn(startCluster, testsIn("api")),
  ops: () => runFilesOn(startRedis, testsIn("ops")),
  web: () => runFilesOn(startRedis, testsIn("web"), { atOnce: 1 }),
  faults: () => runFiles(testsIn("faults"), { atOnce: 2 }),
  // Last: it reads what the other parts recorded.
  coverage: () => runFiles(testsIn("coverage")),
};

const unknown = chosen.find((name) => !Object.hasOwn(parts, name) && !existsSync(name));
if (unknown) {
  console.error(`"${unknown}" is neither a file nor one of: ${Object.keys(parts).join(" ")}`);
  process.exit(2);
}
if (chosen.length === 0) {
  environment.FANWIRE_TEST_WHOLE_RUN = "1";
}

const outcomes = [];
for (const name of chosen.length > 0 ? chosen : Object.keys(parts)) {
  console.log(`\n=== ${name}`);
  const began = Date.now();
  const passed = await (parts[name]?.() ?? runFiles([resolve(name)]));
  outcomes.push({ name, passed, seconds: Math.round((Date.now() - began) / 1000) });
}
console.log();
for (const { name, passed, seconds } of outcomes) {
  console.log(`${passed ? "passed" : "FAILED"}  ${name} (${seconds} s)`);
}
process.exit(outcomes.every(({ passed }) => passed) ? 0 : 1);
