// HTTP: files, headers, origins, bad requests, the usual clients, and metrics.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { API_KEY, httpRequest, ROOT, startServer, waitFor } from "../support/harness.js";
import { makeCertificate, openWire, requestText, runProgram } from "../support/wire.js";

const APP = "https://app.example.test";
const KEY = { authorization: `Bearer ${API_KEY}` };
const COUNTS = { items: [{ id: "nobody", fans: 0, following: 0, mutuals: 0 }] };

let server, certificate;
before(async () => {
  certificate = await makeCertificate();
  const flags = [...certificate.flags, "--allow-origin", APP];
  server = await startServer({ tls: true, workers: 2, flags });
});
after(() => server.stop());

const get = (path, options) => httpRequest(server.url + path, options);
const post = (path, body, headers) =>
  get(path, { method: "POST", body, headers: { ...KEY, ...headers } });

function assertError({ status, headers, text }, expectedStatus, reason) {
  const { error } = JSON.parse(text);
  assert.deepEqual([status, error.data.reason], [expectedStatus, reason]);
  assert.deepEqual(Object.keys(error), ["code", "message", "data"]);
  assert.equal(headers["content-type"], "application/json");
}

test("pages are served whole, under a strict policy", async () => {
  const pages = { "/?a=1": "index.html", "/overlay": "overlay.html", "/wall": "wall.html" };
  for (const [path, file] of Object.entries(pages)) {
    const { status, headers, text } = await get(path);
    assert.deepEqual([status, text], [200, readFileSync(join(ROOT, "web", file), "utf8")]);
    assert.equal(headers["content-type"], "text/html; charset=utf-8");
    assert.equal(headers["x-content-type-options"], "nosniff");
    assert.equal(headers["referrer-policy"], "no-referrer");
    const policy = headers["content-security-policy"];
    assert.match(policy, /^default-src 'none'; script-src 'self';/);
    assert.doesNotMatch(policy, /unsafe|\*/);
    const framers = file === "index.html" ? "'none'" : `'self' ${APP}`;
    assert.ok(policy.endsWith(`frame-ancestors ${framers}`), policy);
  }
});

test("a file is revalidated by its ETag, and HEAD gives its headers alone", async () => {
  const { headers, text } = await get("/fanwire.js");
  const cached = await get("/fanwire.js", { headers: { "if-none-match": `W/${headers.etag}` } });
  assert.deepEqual([cached.status, cached.text], [304, ""]);
  const other = await get("/openrpc.json", { headers: { "if-none-match": headers.etag } });
  assert.equal(other.status, 200);

  const wire = await openWire(server.url);
  await wire.write(requestText("HEAD", "/fanwire.js", { connection: "close" }));
  await wire.closed();
  assert.ok(wire.received.includes(`Content-Length: ${Buffer.byteLength(text)}\r\n`));
  assert.ok(wire.received.endsWith("\r\n\r\n"));
});

test("both listeners report health, and each keeps its own paths", async () => {
  const metrics = new URL(server.metricsUrl).origin;
  for (const url of [server.url, metrics]) {
    assert.equal((await httpRequest(`${url}/healthz`)).status, 200);
    await waitFor(async () => (await httpRequest(`${url}/readyz`)).status === 200);
  }
  assertError(await get("/metrics", { headers: { host: "metrics" } }), 404, "not_found");
  assertError(await httpRequest(`${metrics}/`, { headers: { host: "site" } }), 404, "not_found");
});

test("bad requests get errors in the API's shape", async () => {
  assertError(await get("/%2e%2e/CMakeLists.txt"), 404, "not_found");
  assertError(await get("/api/ping"), 405, "invalid_request");
  assertError(await post("/", "{}"), 405, "invalid_request");
  assertError(await get("/ws"), 426, "invalid_request");
  const ping = (body, headers) => post("/api/ping", body, headers);
  assertError(await ping("{}", { "transfer-encoding": "chunked" }), 411, "invalid_request");
  assertError(await ping("{}", { "content-length": "2x" }), 400, "invalid_request");
  assertError(await ping("{}", { "content-length": ["2", "2"] }), 400, "invalid_request");
  assertError(await ping("{}", { "content-length": 1e12 }), 413, "invalid_request");
  assertError(await ping("{}".padEnd(65_537)), 413, "invalid_request");
  assertError(await ping("{}".padEnd(3_000_000)), 413, "invalid_request");
  assert.equal((await ping("{}".padEnd(65_536), { cookie: "c".repeat(12_000) })).status, 200);
});

test("Expect: 100-continue gets its go-ahead, or the refusal in place of it", async () => {
  const wire = await openWire(server.url);
  const expecting = (length) =>
    requestText("POST", "/api/ping", { ...KEY, expect: "100-continue", "content-length": length });
  for (const [index, bytes] of [expecting(2), "{}", expecting(100_000)].entries()) {
    await wire.write(bytes);
    await wire.until(({ statuses }) => statuses.length > index);
  }
  assert.deepEqual(wire.statuses, [100, 200, 413]);
  await wire.closed();
});

test("a limited call says when to retry", async (t) => {
  const limited = await startServer({ limits: true, flags: ["--announcements-per-minute", 1] });
  t.after(() => limited.stop());
  const headers = { authorization: `Bearer ${(await limited.signIn("ada")).token}` };
  const request = { method: "POST", headers, body: '{"data":1}' };
  await httpRequest(`${limited.url}/api/announce`, request);
  const refusal = await httpRequest(`${limited.url}/api/announce`, request);
  assertError(refusal, 429, "rate_limited");
  const { retry_ms } = JSON.parse(refusal.text).error.data;
  assert.equal(Number(refusal.headers["retry-after"]), Math.ceil(retry_ms / 1000));
});

test("a flood of bad tokens is limited, and the backend at that address is not", async (t) => {
  const limited = await startServer({ limits: true, flags: ["--calls-per-second", 1] });
  t.after(() => limited.stop());
  const headers = { authorization: "Bearer wrong" };
  const statuses = [];
  while (statuses.length < 100 && statuses.at(-1) !== 429) {
    const request = { method: "POST", headers, body: "{}" };
    statuses.push((await httpRequest(`${limited.url}/api/user`, request)).status);
  }
  assert.deepEqual([...new Set(statuses)], [401, 429]);
  assert.ok(statuses.length > 10, "a burst is allowed first");
  assert.equal((await limited.api("put_user", { user: "ada" })).status, 200);
});

test("our own pages and allowed origins may connect, call and load scripts", async () => {
  for (const origin of [server.url, APP]) {
    (await server.connect({ origin })).close();
    const preflight = await get("/api/ping", { method: "OPTIONS", headers: { origin } });
    assert.match(preflight.headers["access-control-allow-headers"], /Authorization/);
    const scripts = ["/fanwire.js", "/fan-count.js"].map((path) =>
      get(path, { headers: { origin } }),
    );
    for (const answer of await Promise.all([
      preflight,
      post("/api/ping", "", { origin }),
      ...scripts,
    ])) {
      assert.ok(answer.status < 300);
      assert.equal(answer.headers["access-control-allow-origin"], origin);
    }
  }
});

test("foreign origins may not", async () => {
  const insecure = server.url.replace("https", "http");
  for (const origin of [`${APP}.evil.test`, `${APP}:444`, "https://127.0.0.1", insecure, "null"]) {
    await assert.rejects(server.connect({ origin }), /403/);
    assertError(await post("/api/put_user", '{"user":"forged"}', { origin }), 403, "forbidden");
    const { headers } = await get("/fanwire.js", { headers: { origin } });
    assert.equal(headers["access-control-allow-origin"], undefined);
  }
  assert.equal((await server.api("user", { user: "forged" })).status, 404);
});

test("curl calls over one connection, and may send no body at all", async () => {
  const common = ["-sS", "--cacert", certificate.ca, "-H", `Authorization: Bearer ${API_KEY}`];
  const url = `${server.url}/api/counts`;
  const twice = ["-d", '{"users":["nobody"]}', "-w", "%{num_connects}", url, url];
  const { stdout } = await runProgram("curl", [...common, ...twice]);
  assert.equal(stdout, `${JSON.stringify(COUNTS)}1${JSON.stringify(COUNTS)}0`);
  const bare = await runProgram("curl", [...common, "-X", "POST", `${server.url}/api/ping`]);
  assert.ok(JSON.parse(bare.stdout).at > 0);
});

test("Node's fetch calls, and keeps its connections", async () => {
  const script = `
    const request = { method: "POST", headers: ${JSON.stringify(KEY)}, body: '{"users":["nobody"]}' };
    for (let i = 0; i < 20; i++) {
      console.log(await (await fetch("${server.url}/api/counts", request)).text());
    }`;
  const accepted = async () => (await server.metrics()).fanwire_connections_accepted_total;
  const earlier = await accepted();
  const env = { NODE_EXTRA_CA_CERTS: certificate.ca };
  const { stdout } = await runProgram(process.execPath, ["--input-type=module", "-e", script], {
    env,
  });
  assert.equal(stdout, `${JSON.stringify(COUNTS)}\n`.repeat(20));
  assert.ok((await accepted()) - earlier <= 2);
});

test("Python's urllib calls, and can read errors", async () => {
  const script = `
import ssl, urllib.error, urllib.request
context = ssl.create_default_context(cafile="${certificate.ca}")
for body in (b'{"users":["nobody"]}', b" " * 2000000):
    request = urllib.request.Request("${server.url}/api/counts", body, ${JSON.stringify(KEY)})
    try:
        print(urllib.request.urlopen(request, context=context).read().decode())
    except urllib.error.HTTPError as error:
        print(error.code, b"64 KiB" in error.read())`;
  const { stdout } = await runProgram("python3", ["-c", script]);
  assert.equal(stdout, `${JSON.stringify(COUNTS)}\n413 True\n`);
});

test("metrics add up all workers, and pass promtool", async () => {
  for (let i = 0; i < 20; i++) {
    await server.api("online", i < 15 ? { users: ["ada"] } : { users: 1 });
  }
  const metrics = await server.metrics();
  assert.equal(metrics['fanwire_calls_total{method="online"}'], 20);
  assert.equal(metrics['fanwire_call_errors_total{method="online"}'], 5);
  assert.equal(metrics['fanwire_call_duration_seconds_bucket{method="online",le="+Inf"}'], 20);
  assert.ok(metrics['fanwire_call_duration_seconds_sum{method="online"}'] > 0);
  assert.equal(metrics.fanwire_redis_up, 1);
  const { text } = await httpRequest(server.metricsUrl);
  execFileSync("promtool", ["check", "metrics"], { input: text });
});
