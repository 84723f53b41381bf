// libwebsockets can loop for ever, or run a request with the wrong body, when input arrives before
// the last answer is out. No such input may do either, on any listener.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import {
  API_KEY,
  Child,
  httpRequest,
  startServer,
  waitFor,
  withDeadline,
} from "../support/harness.js";
import { busyTime, openWire, requestText, UPGRADE_HEADERS } from "../support/wire.js";

const KEY = { authorization: `Bearer ${API_KEY}` };
// Each request, with its status on the main listener and on the metrics listener.
const REQUESTS = {
  get: [requestText("GET", "/healthz"), 200, 200],
  getWithBody: [requestText("GET", "/healthz", {}, "x".repeat(300)), 200, 200],
  post: [requestText("POST", "/api/counts", KEY, '{"users":["ada"]}'), 200, 405],
  longPost: [requestText("POST", "/api/counts", KEY, '{"users":["ada"]}'.padEnd(30_000)), 200, 405],
  emptyPost: [requestText("POST", "/api/ping", KEY, ""), 200, 405],
  put: [requestText("PUT", "/api/ping", KEY, "{}"), 405, 405],
  h2c: [requestText("GET", "/healthz", { upgrade: "h2c", "http2-settings": "" }), 200, 200],
};
const LAST = requestText("GET", "/healthz", { connection: "close" });
const REFUSED = [
  requestText("GET", "/healthz", { upgrade: "gopher" }),
  requestText("GET", "/elsewhere", UPGRADE_HEADERS),
  requestText("POST", "/api/ping", { "transfer-encoding": "chunked" }),
  requestText("POST", "/api/ping", { "content-length": -1 }),
  requestText("POST", "/api/ping"),
  requestText("CONNECT", "fanwire.test:1"),
  "\0\r\n\r\n",
];

const LISTENERS = [
  { name: "plain", tls: false, url: (server) => server.url, column: 1 },
  { name: "TLS", tls: true, url: (server) => server.url, column: 1 },
  { name: "metrics", tls: true, url: (server) => server.metricsUrl, column: 2 },
];

for (const { name, tls, url, column } of LISTENERS) {
  describe(`the ${name} listener`, () => {
    let server;
    before(async () => (server = await startServer({ tls })));
    after(() => server.stop());

    // What is answered must be right, in order, and include the first.
    async function assertPipelineIsSafe(requests, cuts = []) {
      const text = requests.map(([request]) => request).join("") + LAST;
      const wire = await openWire(url(server));
      for (const [index, start] of [0, ...cuts].entries()) {
        await wire.write(text.slice(start, cuts[index]));
        // A round trip lets the server see each piece by itself.
        await httpRequest(`${server.url}/healthz`);
      }
      await wire.closed();
      const expected = [...requests.map((request) => request[column]), 200];
      assert.deepEqual(wire.statuses, expected.slice(0, Math.max(wire.statuses.length, 1)));
    }

    test("requests that wait their turn share one connection", async () => {
      const wire = await openWire(url(server));
      const requests = [...Object.values(REQUESTS), ...Object.values(REQUESTS).reverse()];
      for (const [index, [request]] of requests.entries()) {
        await wire.write(request);
        await wire.until(({ statuses }) => statuses.length > index);
      }
      assert.deepEqual(
        wire.statuses,
        requests.map((request) => request[column]),
      );
      wire.socket.destroy();
    });

    test("any two requests in one packet", async () => {
      for (const first of Object.values(REQUESTS)) {
        for (const second of Object.values(REQUESTS)) {
          await assertPipelineIsSafe([first, second]);
        }
      }
    });

    test("two requests, split in a head, in a body and at their edges", async () => {
      for (const first of [REQUESTS.get, REQUESTS.getWithBody, REQUESTS.post]) {
        const [edge, end] = [first[0].length, first[0].length + REQUESTS.post[0].length];
        for (const cuts of [[9], [edge - 2], [edge], [edge + 9], [edge - 2, end - 17], [end - 2]]) {
          await assertPipelineIsSafe([first, REQUESTS.post], cuts);
        }
      }
    });

    test("nothing runs behind a refused request, on a fresh connection or a used one", async () => {
      const write = requestText("POST", "/api/put_user", KEY, '{"user":"smuggled"}');
      const refuse = async (request, isUsed) => {
        const wire = await openWire(url(server));
        if (isUsed) {
          await wire.write(REQUESTS.get[0]);
          await wire.until(({ statuses }) => statuses.length === 1);
        }
        await wire.write(request + write);
        await wire.closed();
        assert.ok(wire.statuses.length <= 1 + isUsed, wire.received);
      };
      for (const request of REFUSED) {
        await Promise.all([refuse(request, false), refuse(request, true)]);
      }
      assert.equal((await server.api("user", { user: "smuggled" })).status, 404);
    });

    test("afterwards the worker is idle and holds no connection", async () => {
      await waitFor(async () => (await server.metrics()).fanwire_connections === 0);
      assert.ok((await busyTime(server, 300)) < 100);
    });
  });
}

const CLOSING_POST = requestText("POST", "/api/ping", { ...KEY, connection: "close" }, "{}");

// Node cannot shrink a socket's window, and with loopback's own no answer would ever stick.
const narrowClient = (server, tls) => `
import signal, socket, ssl, sys
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
wire = socket.socket()
wire.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
wire.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 600)
wire.connect(("127.0.0.1", ${server.port}))
${tls ? "wire = ssl._create_unverified_context().wrap_socket(wire)" : ""}
wire.sendall(b${JSON.stringify(requestText("GET", "/vendor/chart.js"))})
sys.stdout.buffer.write(wire.recv(8))
wire.sendall(b${JSON.stringify(CLOSING_POST)})
sys.stdout.flush()
signal.sigwait([signal.SIGUSR1])
sys.stdout.buffer.write(wire.makefile("rb").read())`;

for (const tls of [false, true]) {
  test(`an answer that sticks, with input behind it, does not spin (TLS: ${tls})`, async (t) => {
    const server = await startServer({ tls });
    t.after(() => server.stop());
    const { text } = await httpRequest(`${server.url}/vendor/chart.js`);
    const client = new Child("python3", ["-c", narrowClient(server, tls)]);
    await waitFor(() => client.stdout);
    assert.ok((await busyTime(server, 300)) < 100);
    client.signal("SIGUSR1");
    await withDeadline(client.ended, "the client to read");
    assert.ok(client.stdout.includes(`\r\n\r\n${text}HTTP/1.1 200 OK`), client.stderr);
    assert.match(client.stdout, /\{"at":\d+\}$/);
  });
}
