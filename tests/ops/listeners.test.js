// Accepting: addresses, caps shared by workers, descriptors, and proxies.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { Child, Client, httpRequest, openStore, ROOT, runCommand } from "../support/harness.js";
import { startServer, temporaryFolder, waitFor } from "../support/harness.js";
import { freePort } from "../support/redis.js";
import { busyTime, makeCertificate, openWire, runProgram, workerPids } from "../support/wire.js";

const times = (length, make) => Promise.all(Array.from({ length }, make));
const descriptors = (pid) => readdirSync(`/proc/${pid}/fd`).length;
const hasIpv6 = Object.values(networkInterfaces())
  .flat()
  .some(({ address }) => address === "::1");

async function start(t, options) {
  const server = await startServer(options);
  t.after(() => server.stop());
  return server;
}

async function admitted(server, count, options) {
  return (await times(count, () => server.connect(options).catch(() => null))).filter(Boolean);
}

test("workers share the connections, and a second server cannot join their port", async (t) => {
  const server = await start(t, { workers: 2 });
  const before = workerPids(server).map(descriptors);
  await times(120, () => server.connect());
  workerPids(server).forEach((pid, index) => assert.ok(descriptors(pid) - before[index] >= 30));

  const flags = ["--no-tls", "--workers", "2", "--listen", `127.0.0.1:${server.port}`];
  const { code, stderr } = await runCommand(["serve", ...flags], { store: server.store });
  assert.equal(code, 1);
  assert.match(stderr, /^fanwire: cannot listen on .*in use.*\n$/);
});

test("IPv6", { skip: !hasIpv6 && "no IPv6 loopback" }, async (t) => {
  const server = await start(t, { workers: 2, flags: ["--listen", "[::1]:0"] });
  assert.match(server.url, /^http:\/\/\[::1\]:\d+$/);
  await server.connect({ origin: server.url });
});

test("a bad address, proxy or origin is one line that names the flag", async () => {
  const store = await openStore();
  const mistakes = [
    ["--listen", "8443"],
    ["--listen", "127.0.0.1:70000"],
    ["--metrics-listen", "::1:0"],
    ["--trusted-proxy", "10.0.0.0/33"],
    ["--allow-origin", "https://app.example.test/"],
    ["--allow-origin", "app.example.test"],
  ];
  for (const [flag, value] of mistakes) {
    const env = { FANWIRE_LISTEN: "127.0.0.1:0" };
    const { code, stderr } = await runCommand(["serve", "--no-tls", flag, value], { store, env });
    assert.notEqual(code, 0);
    assert.match(stderr, RegExp(`^fanwire: ${flag} takes .*\n$`));
  }
});

test("both caps hold across workers, and a place that is left can be taken", async (t) => {
  const flags = ["--max-connections-per-address", 5, "--max-connections", 8];
  const server = await start(t, { workers: 2, limits: true, flags });
  const first = await admitted(server, 12, { headers: { "x-forwarded-for": "192.0.2.1" } });
  assert.equal(first.length, 5);
  await assert.rejects(server.connect({ headers: { "x-forwarded-for": "192.0.2.2" } }));
  assert.equal((await admitted(server, 5, { localAddress: "127.0.0.2" })).length, 3);
  assert.equal((await server.metrics()).fanwire_connections_refused_total, 10);
  assert.match(server.log(), /--max-connections-per-address/);
  first[0].close();
  await waitFor(() => server.connect());
});

test("behind a trusted proxy the cap is the client's, and IPv6 counts by /64", async (t) => {
  const proxies = ["--trusted-proxy", "127.0.0.0/8", "--trusted-proxy", "198.51.100.7"];
  const flags = [...proxies, "--max-connections-per-address", 1];
  const server = await start(t, { limits: true, flags });
  const via = (hops) => server.connect({ headers: { "x-forwarded-for": hops } });
  await via("192.0.2.1");
  await via("192.0.2.1, 192.0.2.2");
  await assert.rejects(via("192.0.2.9, 192.0.2.1, 198.51.100.7"), /429/);
  await assert.rejects(via(["192.0.2.9", "192.0.2.2"]), /429/);
  await via("2001:db8:0:1::1");
  await assert.rejects(via("2001:db8:0:1:ffff::2"), /429/);
  await via("2001:db8:0:2::1");

  const headers = { "x-forwarded-for": "192.0.2.1" };
  assert.equal((await httpRequest(`${server.url}/api/ping`, { headers })).status, 429);
  const origin = "https://fans.example.test";
  await assert.rejects(server.connect({ origin }), /403/);
  await server.connect({ origin, headers: { "x-forwarded-host": "fans.example.test:443" } });
});

test("out of descriptors, a worker serves its clients, does not spin, and recovers", async (t) => {
  const server = await start(t);
  const ada = await server.signIn("ada");
  const [pid] = workerPids(server);
  await runProgram("prlimit", ["--pid", String(pid), `--nofile=${descriptors(pid) + 5}:`]);
  const crowd = await times(20, () => openWire(server.url));
  await waitFor(() => /must wait: Too many open files/.test(server.log()));
  assert.ok((await busyTime(server, 400)) < 130);
  await ada.call("counts", { users: ["ada"] });
  crowd.forEach((wire) => wire.socket.destroy());
  await server.signIn("bob");
  assert.deepEqual(workerPids(server), [pid]);
});

async function startNginx(t, server) {
  const [folder, port] = [temporaryFolder(), await freePort()];
  const manual = readFileSync(join(ROOT, "docs/security.md"), "utf8");
  const site = manual
    .match(/```nginx\n([^`]+)```/)[1]
    .replace("127.0.0.1:8080", `127.0.0.1:${server.port}`)
    .replace("listen 443", `listen 127.0.0.1:${port}`)
    .replaceAll("/etc/ssl/fanwire", (await makeCertificate()).folder);
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    .map((kind) => `${kind}_temp_path ${folder};`)
    .join("");
  const main = `daemon off; master_process off; pid ${folder}/pid; events {}`;
  writeFileSync(join(folder, "nginx.conf"), `${main} http { access_log off; ${paths} ${site} }`);
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const nginx = new Child("nginx", ["-e", "stderr", "-c", join(folder, "nginx.conf")], { env });
  t.after(() => nginx.killGroup());
  const url = `https://127.0.0.1:${port}`;
  await waitFor(() => httpRequest(`${url}/healthz`), { what: () => `nginx: ${nginx.stderr}` });
  return url;
}

test("the manual's nginx configuration works", async (t) => {
  const flags = ["--trusted-proxy", "127.0.0.1", "--max-connections-per-address", 2];
  const server = await start(t, { limits: true, flags });
  const url = await startNginx(t, server);
  const connect = (localAddress, options) =>
    Client.connect(`${url.replace("https", "wss")}/ws`, { origin: url, localAddress, ...options });

  const ada = await connect("127.0.0.2");
  await ada.call("auth", { token: await server.token("ada") });
  const headers = { authorization: `Bearer ${await server.token("bob")}`, origin: url };
  const follow = { method: "POST", headers, body: '{"user":"ada"}' };
  assert.equal((await httpRequest(`${url}/api/follow`, follow)).status, 200);
  assert.equal((await ada.next("new_fan")).user.id, "bob");

  const others = [await connect("127.0.0.2"), await connect("127.0.0.3")];
  const disguise = { headers: { "x-forwarded-for": "192.0.2.1" } };
  await assert.rejects(connect("127.0.0.2", disguise), /429/);
  await assert.rejects(connect("127.0.0.3", { origin: "https://evil.test" }), /403/);
  [ada, ...others].forEach((client) => client.close());
});
