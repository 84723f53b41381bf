// The servers under test, each started afresh on a Redis of its own.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { once } from "node:events";
import { join } from "node:path";
import {
  Child,
  JWT_SECRET,
  ROOT,
  runCommand,
  startServer,
  temporaryFolder,
  waitFor,
} from "../../tests/support/harness.js";
import { freePort, startCluster, startRedis } from "../../tests/support/redis.js";

/**
 * @typedef {object} Contestant
 * @property {number} port
 * @property {number[]} serverPids the whole process tree, without Redis
 * @property {number[]} redisPids
 * @property {string[]} loadFlags what the generator must know about it
 * @property {(rows: number[][]) => Promise<void>} addFollows rows of follower, followed and time
 * @property {() => Promise<void>} stop
 */

const PEERS = join(ROOT, "bench/peers");
export const TITLES = { fanwire: "fanwire", bun: "Bun", socketio: "Socket.IO" };
export const STORE_FLAG = {
  help: "fanwire's Redis: memory (no persistence), durable (the private one) or cluster",
  value: "memory",
  choices: ["memory", "durable", "cluster"],
};

let certificate;

function makeCertificate() {
  const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(temporaryFolder(), name));
  const request =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost";
  execFileSync("openssl", [...request.split(" "), "-out", cert, "-keyout", key], { stdio: "pipe" });
  return { cert, key };
}

function processTree(pid) {
  const children = readdirSync(`/proc/${pid}/task`).flatMap(
    (thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? [],
  );
  return [pid, ...children.map(Number).flatMap(processTree)];
}

function privateRedisPid(dataDir) {
  const file = readdirSync(dataDir, { recursive: true }).find((name) => name.endsWith("redis.pid"));
  return Number(readFileSync(join(dataDir, file), "utf8"));
}

/** @returns {Promise<Contestant>} */
export async function startFanwire({ store: kind = "memory", tls = true, workers = 1 }) {
  const { cert, key } = (certificate ??= makeCertificate());
  const redis = await { memory: startRedis, cluster: startCluster }[kind]?.();
  const store = redis ? { url: redis.url, prefix: "fw" } : { dataDir: temporaryFolder() };
  const flags = tls ? ["--tls-cert", cert, "--tls-key", key] : [];
  const server = await startServer({ store, tls, workers, flags });
  const redisPids = redis
    ? (redis.nodes ?? [redis]).map(({ pid }) => pid)
    : [privateRedisPid(store.dataDir)];
  return {
    port: server.port,
    serverPids: processTree(server.pid).filter((pid) => !redisPids.includes(pid)),
    redisPids,
    loadFlags: tls ? [] : ["--no-tls"],
    metrics: () => server.metrics(),
    async addFollows(rows) {
      const file = join(temporaryFolder(), "follows.csv");
      writeFileSync(file, ["follower,followed,time", ...rows].join("\n"));
      const { code, stderr } = await runCommand(["import", "follows", file], { store });
      if (code !== 0) {
        throw new Error(`the import failed:\n${stderr}`);
      }
    },
    async stop() {
      await server.stop();
      await redis?.stop();
    },
  };
}

async function isListening(port) {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect").then(() => socket.destroy());
}

/** @returns {Promise<Contestant>} */
async function startPeer(name, { announces }) {
  if (!existsSync(join(PEERS, "node_modules"))) {
    execFileSync("npm", ["ci"], { cwd: PEERS, stdio: ["ignore", 2, 2] });
  }
  const { cert, key } = (certificate ??= makeCertificate());
  const [redis, port] = [await startRedis(), await freePort()];
  const env = {
    PATH: process.env.PATH,
    NODE_ENV: "production",
    PORT: port,
    REDIS_URL: redis.url,
    JWT_SECRET,
    TLS_CERT: cert,
    TLS_KEY: key,
    ANNOUNCE: announces ? "1" : undefined,
  };
  const program = name === "bun" ? join(PEERS, "node_modules/.bin/bun") : process.execPath;
  const child = new Child(program, [`${name}.js`], { env, cwd: PEERS });
  await waitFor(() => isListening(port), { what: () => `${name} to listen\n${child.stderr}` });
  return {
    port,
    serverPids: processTree(child.pid),
    redisPids: [redis.pid],
    loadFlags: name === "socketio" ? ["--socket-io"] : [],
    async addFollows(rows) {
      for (let start = 0; start < rows.length; start += 1000) {
        const commands = rows.slice(start, start + 1000).flatMap(([fan, user, at]) => [
          ["ZADD", `gz:${user}:fans`, at, fan],
          ["ZADD", `gz:${fan}:follow`, at, user],
        ]);
        await Promise.all(commands.map((command) => redis.command(...command)));
      }
    },
    async stop() {
      child.killGroup();
      await redis.stop();
    },
  };
}

/** @param {string} name a key of TITLES */
export function startContestant(name, options) {
  return name === "fanwire" ? startFanwire(options) : startPeer(name, options);
}
