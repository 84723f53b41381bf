// The redis-server that fanwire runs in its data directory when it is given no other.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import {
  chownSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { follow, listIds } from "../support/graph.js";
import { runCommand, startServer, temporaryFolder, waitFor } from "../support/harness.js";
import { connectRedis } from "../support/redis.js";

const SERVE = ["serve", "--listen", "127.0.0.1:0", "--no-tls"];

const newStore = (name = "data") => ({ dataDir: join(temporaryFolder(), name) });
const fileOf = (store, name) => join(store.dataDir, "redis", name);
const redisPid = (store) => Number(readFileSync(fileOf(store, "redis.pid"), "utf8"));

function isAlive(pid) {
  try {
    return !/^State:\s*Z/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));
  } catch {
    return false;
  }
}

async function serveAFollow(store) {
  const server = await startServer({ store });
  const [ada, bob] = [await server.signIn("ada"), await server.signIn("bob")];
  await follow(ada, bob);
  return { server, ada, bob };
}

async function assertKeptTheFollow(store) {
  const server = await startServer({ store });
  assert.deepEqual(await listIds(await server.signIn("bob"), "fans"), ["ada"]);
  await server.stop();
}

describe("the private Redis", { concurrency: 3 }, () => {
  it("is durable, reachable only by its owner, and stops with the server", async () => {
    const store = newStore();
    const { server } = await serveAFollow(store);
    const redis = connectRedis(`unix://${fileOf(store, "redis.sock")}`);
    const wanted = { port: "0", appendonly: "yes", appendfsync: "always" };
    for (const [name, value] of Object.entries({ ...wanted, "maxmemory-policy": "noeviction" })) {
      assert.deepEqual(await redis.command("CONFIG", "GET", name), [name, value]);
    }
    assert.equal(statSync(fileOf(store, ".")).mode & 0o777, 0o700);
    assert.equal(statSync(fileOf(store, "redis.sock")).mode & 0o777, 0o600);
    const pid = redisPid(store);
    await server.stop();
    assert.equal(isAlive(pid), false);
    await assertKeptTheFollow(store);
  });

  it("works in a directory too long for a socket address, with odd characters", async () => {
    const store = newStore(`100% "odd"?@ ${"long".repeat(40)}`);
    await (await serveAFollow(store)).server.stop();
    await assertKeptTheFollow(store);
  });

  it("comes back after kill -9 with every write, under the same sockets", async () => {
    const store = newStore();
    const { server, ada, bob } = await serveAFollow(store);
    process.kill(redisPid(store), "SIGKILL");
    await waitFor(() => follow(bob, ada), "Redis to be back");
    await ada.next("now_mutual");
    assert.deepEqual(await listIds(bob, "fans"), ["ada"]);
    await server.stop();
  });

  it("is shared, and goes when its last user does, even by kill -9", async () => {
    const store = newStore();
    const { server: first } = await serveAFollow(store);
    const pid = redisPid(store);
    const second = await startServer({ store });
    await first.stop();
    assert.equal((await runCommand(["check"], { store })).code, 0);
    assert.deepEqual(await listIds(await second.signIn("bob"), "fans"), ["ada"]);
    assert.equal(redisPid(store), pid);
    await second.kill();
    await waitFor(() => !isAlive(pid), "Redis to stop");
    await assertKeptTheFollow(store);
  });

  it("is started once by commands that race", async () => {
    const store = newStore();
    const servers = await Promise.all([1, 2, 3].map(() => startServer({ store })));
    const [ada, bob] = [await servers[0].signIn("ada"), await servers[2].signIn("bob")];
    await follow(ada, bob);
    await bob.next("new_fan");
    await Promise.all(servers.map((server) => server.stop()));
  });

  it("outlasts a Ctrl-C until the write in flight has finished", async () => {
    const store = newStore();
    const { server, ada, bob } = await serveAFollow(store);
    const redis = connectRedis(`unix://${fileOf(store, "redis.sock")}`);
    await redis.command("CLIENT", "PAUSE", 3000, "WRITE");
    const call = follow(bob, ada);
    const isHeld = async () => (await server.metrics()).fanwire_calls_in_flight;
    await waitFor(isHeld, "the write to be in flight");
    process.kill(-server.pid, "SIGINT");
    await redis.command("CLIENT", "UNPAUSE");
    assert.equal((await call).is_mutual, true);
    assert.equal(await bob.closed, 1001);
    await server.stop();
  });

  it("says so in one line when redis-server is missing", async () => {
    const PATH = temporaryFolder();
    // The harness needs this one program to start any other.
    const setpriv = execFileSync("sh", ["-c", "command -v setpriv"], { encoding: "utf8" }).trim();
    symlinkSync(setpriv, join(PATH, "setpriv"));
    const { code, stderr } = await runCommand(SERVE, { store: newStore(), env: { PATH } });
    assert.equal(code, 1);
    assert.match(stderr, /^fanwire: redis-server is not on the PATH.*--redis URL\n$/);
  });

  it("leaves another user's directory alone", { skip: process.getuid() !== 0 }, async () => {
    const dataDir = temporaryFolder();
    chownSync(dataDir, 12345, 12345);
    const { code, stderr } = await runCommand(["check"], { store: { dataDir } });
    assert.notEqual(code, 0);
    assert.match(stderr, /belongs to another user/);
    assert.deepEqual(readdirSync(dataDir), []);
  });

  it("says why it cannot start on a damaged file, and leaves the file alone", async () => {
    const store = newStore();
    await (await serveAFollow(store)).server.stop();
    const file = fileOf(store, "appendonlydir/appendonly.aof.1.incr.aof");
    const damaged = Buffer.concat([Buffer.from("damage\r\n"), readFileSync(file)]);
    writeFileSync(file, damaged);
    const { code, stderr } = await runCommand(SERVE, { store });
    assert.equal(code, 1);
    assert.match(stderr, /^fanwire: redis-server stopped as it started.*-check-aof.*\n$/);
    assert.deepEqual(readFileSync(file), damaged);
  });
});
