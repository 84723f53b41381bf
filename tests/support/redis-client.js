// Lets a test look inside Redis: one connection for each node, and Cluster redirects followed.
import Redis from "ioredis";

/** `url` is redis://, rediss:// or unix://. A broken connection is made again by the next call. */
export function connectRedis(url, options = {}) {
  const connections = new Map();

  function connectionTo(address) {
    const known = connections.get(address);
    if (known && known.status !== "end") {
      return known;
    }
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

  async function commandAt(address, args, mayRetry = true) {
    try {
      return await connectionTo(address).call(...args);
    } catch (error) {
      // Sentinel drops every client of a node that it reconfigures, at a moment of its own choosing.
      if (mayRetry && error.message === "Connection is closed.") {
        return commandAt(address, args, false);
      }
      const moved = /^MOVED \d+ (\S+)/.exec(error.message);
      if (!moved) {
        throw error;
      }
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
