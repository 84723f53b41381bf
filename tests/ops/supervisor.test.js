import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { spawnFanwire } from "../support/binary.js";
import {
  httpRequest,
  openStore,
  runCommand,
  startServer,
  temporaryFolder,
  waitFor,
  withDeadline,
} from "../support/harness.js";
import { freePort, startRedis } from "../support/redis.js";

const DEBUG = ["--log-level", "debug"];
const SERVE = ["serve", "--workers", "3", "--listen", "127.0.0.1:0"];

const readyWorkers = (log) => [...log.matchAll(/\(pid (\d+)\) is ready/g)].map(([, pid]) => +pid);

function hasEnded(pid) {
  try {
    return /\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return true;
  }
}

async function assertFailsInOneLine(flags, cause, options) {
  const env = { FANWIRE_DATA_DIR: temporaryFolder() };
  const { code, stdout, stderr } = await runCommand([...SERVE, ...flags], { env, ...options });
  assert.match(stderr, /^fanwire: .*\n$/);
  assert.match(stderr, cause);
  assert.deepEqual({ code, stdout }, { code: 1, stdout: "" });
}

test("a busy port is one line", async (t) => {
  const holder = createServer().listen(0, "127.0.0.1");
  t.after(() => holder.close());
  await once(holder, "listening");
  const flags = ["--no-tls", "--listen", `127.0.0.1:${holder.address().port}`];
  await assertFailsInOneLine(flags, /in use/, { store: await openStore() });
});

test("a bad certificate is one line", async () => {
  const path = join(temporaryFolder(), "bad.pem");
  writeFileSync(path, "not a certificate");
  const flags = ["--tls-cert", path, "--tls-key", path];
  await assertFailsInOneLine(flags, /bad\.pem/, { store: await openStore() });
});

test("a Redis that is not there is one line, however many workers", async () => {
  const port = await freePort();
  await assertFailsInOneLine(["--no-tls", "--redis", `redis://127.0.0.1:${port}`], RegExp(port));
});

test("a Redis that may evict is one line", async (t) => {
  const redis = await startRedis({
    args: ["--maxmemory", "64mb", "--maxmemory-policy", "allkeys-lru"],
  });
  t.after(() => redis.stop());
  await assertFailsInOneLine(["--no-tls", "--redis", redis.url], /noeviction/);
});

test("dead workers are replaced, and their connections no longer count", async (t) => {
  const server = await startServer({ workers: 2, flags: DEBUG });
  t.after(() => server.stop());
  await waitFor(() => readyWorkers(server.log()).length === 2);
  const [first, second] = readyWorkers(server.log());
  const before = await server.signIn("before");
  for (const [index, pid] of [first, second].entries()) {
    process.kill(pid, "SIGKILL");
    await waitFor(() => readyWorkers(server.log()).length === 3 + index);
  }
  await before.closed;
  assert.match(server.log(), /was killed by signal 9; replacing it/);
  const [ada, bob] = [await server.signIn("ada"), await server.signIn("bob")];
  await ada.call("follow", { user: "bob" });
  assert.equal((await bob.next("new_fan")).user.id, "ada");
  await waitFor(async () => (await server.metrics()).fanwire_websockets === 2);
});

test("a worker that cannot start is tried again, ever more slowly, until it can", async (t) => {
  const redis = await startRedis();
  const server = await startServer({ store: { url: redis.url }, flags: DEBUG });
  t.after(() => server.stop());
  t.after(() => redis.stop());
  await redis.command("CONFIG", "SET", "maxmemory", "64mb", "maxmemory-policy", "allkeys-lru");
  process.kill(await waitFor(() => readyWorkers(server.log())[0]), "SIGKILL");
  const failures = () => [...server.log().matchAll(/^(\S+) .* exited with status 1/gm)];
  await waitFor(() => failures().length >= 4);
  const [third, fourth] = failures()
    .slice(2)
    .map(([, time]) => Date.parse(time));
  assert.ok(fourth - third >= 400, `${fourth - third} ms between tries`);
  await redis.command("CONFIG", "SET", "maxmemory-policy", "noeviction");
  await waitFor(() => readyWorkers(server.log()).length === 2);
  assert.equal((await httpRequest(`${server.url}/healthz`)).status, 200);
});

test("workers die with their supervisor", async (t) => {
  const server = await startServer({ workers: 2, flags: DEBUG });
  t.after(() => server.kill());
  await waitFor(() => readyWorkers(server.log()).length === 2);
  process.kill(server.pid, "SIGKILL");
  await waitFor(() => readyWorkers(server.log()).every(hasEnded));
});

test("Ctrl-C drains with the private Redis alive, and what was written stays", async () => {
  const store = { dataDir: temporaryFolder() };
  const server = await startServer({ store, workers: 2, flags: ["--drain-seconds", "1"] });
  const [ada] = [await server.signIn("ada"), await server.signIn("bob")];
  await ada.call("follow", { user: "bob" });
  process.kill(-server.pid, "SIGINT");
  assert.equal(await ada.closed, 1001);
  await server.stop({ keepClients: true });
  assert.doesNotMatch(server.log(), / error /);
  assert.match((await runCommand(["export", "follows"], { store })).stdout, /^ada,bob,/m);
});

test("SIGTERM ends a server that still waits for Redis", async (t) => {
  const silent = createServer().listen(0, "127.0.0.1");
  t.after(() => silent.close());
  await once(silent, "listening");
  const store = { url: `redis://127.0.0.1:${silent.address().port}` };
  const child = spawnFanwire([...SERVE, "--no-tls"], { store });
  const [socket] = await withDeadline(once(silent, "connection"), "it to connect");
  t.after(() => socket.destroy());
  socket.on("error", () => {});
  child.signal("SIGTERM");
  assert.equal((await withDeadline(child.ended, "it to end")).code, 0);
  assert.equal(child.stdout, "");
});
