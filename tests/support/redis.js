// Real Redis servers on loopback: one alone, a Cluster, or a primary and replica under Sentinel.
// FANWIRE_TEST_REDIS_SERVER names another program to run, such as valkey-server.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { temporaryFolder } from "./processes.js";
import { connectRedis } from "./redis-client.js";
import { waitFor } from "./wait.js";

export { connectRedis };

export const SLOTS = 16384;
const HOST = "127.0.0.1";
const PROGRAM = process.env.FANWIRE_TEST_REDIS_SERVER ?? "redis-server";

const running = new Set();
// First, so that none is still writing when its folder is removed.
process.prependListener("exit", () => running.forEach((child) => child.kill("SIGKILL")));

/** Below the range of outgoing connections, so that the port stays free while Redis restarts. */
export async function freePort() {
  for (;;) {
    const port = 10_000 + Math.floor(Math.random() * 20_000);
    const listener = createServer().listen(port, HOST);
    const isFree = await once(listener, "listening").catch(() => false);
    if (isFree) {
      await once(listener.close(), "close");
      return port;
    }
  }
}

class RedisServer {
  #args;
  #child;
  #client;

  constructor({ port, args, config, password }) {
    this.port = port;
    this.url = `redis://${password ? `:${encodeURIComponent(password)}@` : ""}${HOST}:${port}`;
    this.dir = temporaryFolder();
    const file = join(this.dir, "redis.conf");
    writeFileSync(file, [`port ${port}`, `bind ${HOST}`, ...config, ""].join("\n"));
    this.#args = [file, ...args.map(String), ...(password ? ["--requirepass", password] : [])];
    this.#client = connectRedis(this.url);
  }

  get pid() {
    return this.#child.pid;
  }

  command = (...args) => this.#client.command(...args);

  /** One field of INFO. */
  async info(field) {
    return new RegExp(`^${field}:(.*?)\r`, "m").exec(await this.command("INFO"))?.[1];
  }

  /** Also starts it again, on the same port and files, after `kill`. */
  async start() {
    const child = spawn(PROGRAM, this.#args, { cwd: this.dir, stdio: ["ignore", "pipe", "pipe"] });
    this.#child = child;
    running.add(child);
    let log = "";
    for (const output of [child.stdout, child.stderr]) {
      output.on("data", (text) => (log = (log + text).slice(-4000)));
    }
    child.on("close", () => running.delete(child));
    await waitFor(() => !running.has(child) || this.command("PING"), "Redis to answer");
    if (!running.has(child)) {
      throw new Error(`${PROGRAM} did not start:\n${log}`);
    }
    return this;
  }

  async kill() {
    this.#client.close();
    if (running.has(this.#child)) {
      this.#child.kill("SIGKILL");
      await once(this.#child, "close");
    }
  }

  freeze() {
    this.#child.kill("SIGSTOP");
  }

  thaw() {
    this.#child.kill("SIGCONT");
  }

  stop = async () => {
    await this.kill();
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 3 });
  };
}

/** `args` are redis-server's own. Nothing is written to disk unless they ask for it. */
export async function startRedis({ args = [], password } = {}) {
  const config = ['save ""', "repl-diskless-sync-delay 0"];
  return new RedisServer({ port: await freePort(), args, config, password }).start();
}

const each = (items, action) => Promise.all(items.map(action));
const all = async (items, test) => (await each(items, test)).every(Boolean);

export function waitForReplication(replica) {
  const isLinked = async () => (await replica.info("master_link_status")) === "up";
  return waitFor(isLinked, "a replica to catch up");
}

/** Until it would be ready to promote the replica. */
export function waitForSentinel(sentinel) {
  return waitFor(async () => {
    const [fields] = await sentinel.command("SENTINEL", "REPLICAS", "main");
    return fields[fields.indexOf("flags") + 1] === "slave" && fields.includes("ok");
  }, "Sentinel to find the replica");
}

async function startClusterNode(timeoutMs, args, password) {
  const busPort = await freePort();
  const own = ["--cluster-enabled", "yes", "--cluster-port", busPort];
  own.push("--cluster-node-timeout", timeoutMs, "--cluster-replica-validity-factor", 0);
  // Otherwise an idle replica stays out of CLUSTER SLOTS for ten seconds.
  own.push("--repl-ping-replica-period", 1);
  const node = await startRedis({ args: [...own, ...args], password });
  return Object.assign(node, { busPort, id: await node.command("CLUSTER", "MYID") });
}

async function formCluster(nodes, primaryCount) {
  await each(nodes, (node, index) => node.command("CLUSTER", "SET-CONFIG-EPOCH", index + 1));
  const firstSlot = (index) => Math.floor((SLOTS * index) / primaryCount);
  await each(nodes.slice(0, primaryCount), (node, index) =>
    node.command("CLUSTER", "ADDSLOTSRANGE", firstSlot(index), firstSlot(index + 1) - 1),
  );
  // Introducing every pair is quicker than waiting for gossip.
  await each(nodes, (node, index) =>
    each(nodes.slice(0, index), (peer) =>
      node.command("CLUSTER", "MEET", HOST, peer.port, peer.busPort),
    ),
  );
  await each(nodes.slice(primaryCount), async (replica, index) => {
    const primary = nodes[index % primaryCount];
    await waitFor(() => replica.command("CLUSTER", "REPLICATE", primary.id), "a replica to join");
    await waitForReplication(replica);
  });
  const isFormed = async (node) =>
    (await node.command("CLUSTER", "INFO")).includes("cluster_state:ok") &&
    (await node.command("CLUSTER", "SLOTS")).flatMap((range) => range.slice(2)).length ===
      nodes.length;
  await waitFor(() => all(nodes, isFormed), "the Cluster to form");
}

/** Three primaries, first in `nodes`, with `replicas` for each. */
export async function startCluster({ replicas = 0, args = [], password } = {}) {
  const primaryCount = 3;
  // Without replicas, a short timeout could only take a busy machine's Cluster down.
  const timeoutMs = replicas > 0 ? 1500 : 15_000;
  const nodes = await Promise.all(
    Array.from({ length: primaryCount * (1 + replicas) }, () =>
      startClusterNode(timeoutMs, args, password),
    ),
  );
  await formCluster(nodes, primaryCount);
  return {
    url: nodes[0].url,
    nodes,
    command: nodes[0].command,
    stop: () => each(nodes, (node) => node.stop()),
  };
}

/** A primary and a replica, in `nodes`, under one Sentinel that knows them as "main". */
export async function startSentinel({ args = [], password, sentinelPassword } = {}) {
  const shared = [...args, ...(password ? ["--masterauth", password] : [])];
  const primary = await startRedis({ args: shared, password });
  const replica = await startRedis({ args: shared, password });
  await replica.command("REPLICAOF", HOST, primary.port);
  await waitForReplication(replica);
  const config = [
    `sentinel monitor main ${HOST} ${primary.port} 1`,
    "sentinel down-after-milliseconds main 1000",
    "sentinel failover-timeout main 3000",
    ...(password ? [`sentinel auth-pass main "${password}"`] : []),
  ];
  const options = { port: await freePort(), args: ["--sentinel"], password: sentinelPassword };
  const sentinel = await new RedisServer({ ...options, config }).start();
  // Otherwise it takes ten seconds to see that an old primary has become a replica.
  await sentinel.command("SENTINEL", "DEBUG", "info-period", 500);
  await waitForSentinel(sentinel);
  const nodes = [primary, replica];
  async function currentPrimary() {
    const [, port] = await sentinel.command("SENTINEL", "GET-MASTER-ADDR-BY-NAME", "main");
    return nodes.find((node) => node.port === Number(port));
  }
  const login = password ? `:${encodeURIComponent(password)}@` : "";
  const query = sentinelPassword
    ? `?sentinel_password=${encodeURIComponent(sentinelPassword)}`
    : "";
  return {
    url: `redis+sentinel://${login}${HOST}:${sentinel.port}/main${query}`,
    nodes,
    sentinel,
    primary: currentPrimary,
    command: async (...words) => (await currentPrimary()).command(...words),
    stop: () => each([sentinel, ...nodes], (node) => node.stop()),
  };
}
