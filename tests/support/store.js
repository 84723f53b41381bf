// Where a test's server keeps its data: a prefix of its own on a Redis that tests share.
import { randomBytes } from "node:crypto";
import { fileURLToPath } from "node:url";
import { Child, temporaryFolder } from "./processes.js";
import { connectRedis } from "./redis.js";
import { waitFor } from "./wait.js";

let ownRedisUrl;

async function startOwnRedis() {
  const program = fileURLToPath(new URL("store-host.js", import.meta.url));
  const env = { ...process.env, TMPDIR: temporaryFolder() };
  const host = new Child(process.execPath, [program], { env, orphanSignal: "TERM" });
  await waitFor(() => host.stdout.endsWith("\n") || host.status, "Redis to start");
  if (host.status) {
    throw new Error(`Redis did not start:\n${host.stderr}`);
  }
  return host.stdout.trim();
}

/**
 * Completes `{ url, prefix }` and adds `command`. What is absent is the shared Redis and a fresh
 * prefix. `{ dataDir }` stands for the private Redis, and is left as it is.
 */
export async function openStore(named = {}) {
  if (named.dataDir || (named.command && named.prefix)) {
    return named;
  }
  const url =
    named.url ?? process.env.FANWIRE_TEST_REDIS ?? (await (ownRedisUrl ??= startOwnRedis()));
  const prefix = named.prefix ?? `t${randomBytes(5).toString("hex")}`;
  return { url, prefix, command: named.command ?? connectRedis(url).command };
}
