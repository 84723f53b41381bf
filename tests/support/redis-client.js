// Lets a test look inside Redis: one connection for each node, and Cluster redirects followed.
import { setTimeout as sleep } from "node:timers/promises";
import Redis from "ioredis";

const POLL_MS = 20;

/** Resolves with the first truthy result of `probe`; a probe that throws is tried again. */
export async function poll(what, probe, timeoutMs = 30_000) {
  const deadline = Date.now() + timeoutMs;
  let cause;
  while (Date.now() < deadline) {
    try {
      const result = await probe();
      if (result) return result;
    } catch (error) {
      cause = error;
    }
    await sleep(POLL_MS);
  }
  throw new Error(`timed out waiting for ${what}`, { cause });
}

/** `url` is redis://, rediss:// or unix://. A broken connection is made again by the next call. */
export function connectRedis(url, options = {}) {
  const connections = new Map();

  function connectionTo(address) {
    const known = connections.get(address);
    if (known && known.status !== "end") return known;
    const connection = new Redis(address.replace(/^unix:\/\//, ""), {
      retryStrategy: null,
      enableReadyCheck: false,
      commandTimeout: 10_000,
      ...options,
    });
    // The commands that wait are rejected, which is report enough.
    connection.on("error", () => {});
    connection.on("connect", () => connection.stream.unref());
    connections.set(address, connection);
    return connection;
  }

  async function commandAt(address, args) {
    try {
      return await connectionTo(address).call(...args);
    } catch (error) {
      const moved = /^MOVED \d+ (\S+)/.exec(error.message);
      if (!moved) throw error;
      return commandAt(Object.assign(new URL(url), { host: moved[1] }).href, args);
    }
  }

  return {
    command: (...args) => commandAt(url, args),
    close() {
      connections.forEach((connection) => connection.disconnect());
      connections.clear();
    },
  };
}
