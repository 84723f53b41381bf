// Running the fanwire binary.
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Child } from "./processes.js";
import { record } from "./record.js";
import { TIMEOUT_MS, withDeadline } from "./wait.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BINARY = resolve(ROOT, process.env.FANWIRE_BIN ?? "build/fanwire");

const SANITIZER_REPORT = /(ERROR|WARNING): \w+Sanitizer|: runtime error: /;

function storeEnvironment(store) {
  return {
    FANWIRE_REDIS: store?.url,
    FANWIRE_PREFIX: store?.prefix,
    FANWIRE_DATA_DIR: store?.dataDir,
  };
}

/**
 * Starts the binary, or a `command` that stands for it. The developer's own FANWIRE_* settings do
 * not reach it.
 */
export function spawnFanwire(args, { store, env, input, cwd, command = [BINARY] }) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("FANWIRE_"));
  const whole = { ...Object.fromEntries(inherited), ...storeEnvironment(store), ...env };
  args.forEach((word) => record("flag", /^--([^=]+)/.exec(word)?.[1]));
  for (const [name, value] of Object.entries(whole)) {
    record("env", name.startsWith("FANWIRE_") && value !== undefined && name);
  }
  return new Child(command[0], [...command.slice(1), ...args], { env: whole, input, cwd });
}

export function assertNoSanitizerReport(child) {
  if (SANITIZER_REPORT.test(child.stderr)) {
    throw new Error(`a sanitizer reported a fault:\n${child.stderr}`);
  }
}

/** Runs a command to its end. Options: those of spawnFanwire, and `timeout`. */
export async function runCommand(args, options = {}) {
  const child = spawnFanwire(args, options);
  const what = () => `"fanwire ${args.join(" ")}" to end. It wrote:\n${child.stderr}`;
  try {
    const status = await withDeadline(child.ended, what, options.timeout ?? 3 * TIMEOUT_MS);
    assertNoSanitizerReport(child);
    return { ...status, stdout: child.stdout, stderr: child.stderr };
  } finally {
    child.killGroup();
  }
}
