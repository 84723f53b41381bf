// The WebSocket itself, with and without TLS: framing, close codes, and clients that misbehave.
import assert from "node:assert/strict";
import { once } from "node:events";
import { after, before, describe, test } from "node:test";
import { startServer, waitFor, withDeadline } from "../support/harness.js";
import { busyTime, openWire, requestText, UPGRADE_HEADERS } from "../support/wire.js";

const KIB = 1024;
const pingText = (id) => JSON.stringify({ jsonrpc: "2.0", id, method: "ping" });
const range = (length) => [...Array(length).keys()];

/** A short text frame whose mask changes nothing. */
const frame = (text) => `\x81${String.fromCharCode(0x80 | text.length)}\0\0\0\0${text}`;

async function fansOf(server, starName, names) {
  const star = await server.signIn(starName);
  const fans = await Promise.all(names.map((name) => server.signIn(name)));
  await Promise.all(fans.map((fan) => fan.call("follow", { user: starName })));
  let sent = 0;
  const announce = () => star.call("announce", { data: [sent++, "x".repeat(4000)] });
  return { fans, announce, sent: () => sent };
}

async function stuckFan(server, starName) {
  const { fans, announce, sent } = await fansOf(server, starName, [`${starName}-fan`]);
  fans[0].socket.pause();
  while ((await server.metrics()).fanwire_queued_bytes < 200 * KIB) {
    await Promise.all(range(40).map(announce));
  }
  return { fan: fans[0], sent };
}

const heard = (fan) => fan.seen("announcement").map(({ data }) => data[0]);

for (const tls of [false, true]) {
  describe(tls ? "with TLS" : "without TLS", () => {
    let server;
    before(async () => (server = await startServer({ tls })));
    after(() => server.stop());

    const BAD_FRAMES = {
      1003: (socket) => socket.send(Buffer.from("{}"), { binary: true }),
      1007: (socket) => socket.send(Buffer.from([0x22, 0xff, 0x22]), { binary: false }),
      1009: (socket) => socket.send(pingText(1).padEnd(64 * KIB + 1)),
    };
    for (const [code, send] of Object.entries(BAD_FRAMES)) {
      test(`a bad frame closes with ${code}, and harms nobody else`, async () => {
        const [client, other] = [await server.signIn("ada"), await server.signIn("bob")];
        send(client.socket);
        assert.equal(await client.closed, Number(code));
        await other.call("ping");
      });
    }

    test("small fragments cannot add up to more than a message may hold", async () => {
      const client = await server.signIn("ada");
      range(65).forEach(() => client.socket.send(" ".repeat(KIB), { fin: false }));
      assert.equal(await client.closed, 1009);
    });

    test("the largest message, an empty one and one in fragments are answered", async () => {
      const client = await server.signIn("ada");
      client.send(pingText("large").padEnd(64 * KIB));
      client.send("");
      for (const byte of Buffer.from(pingText("né"))) {
        client.socket.send(Buffer.from([byte]), { binary: false, fin: false });
        client.socket.ping();
      }
      client.socket.send("", { fin: true });
      assert.equal((await client.receive()).id, "large");
      assert.equal((await client.receive()).error.code, -32700);
      assert.equal((await client.receive()).id, "né");
    });

    test("a client's close frame is answered", async () => {
      const client = await server.signIn("ada");
      client.close();
      assert.equal(await client.closed, 1000);
    });

    test("frames that arrive with the upgrade are answered", async () => {
      const wire = await openWire(server.url);
      await wire.write(requestText("GET", "/ws", UPGRADE_HEADERS) + frame(pingText("early")));
      await wire.until(({ received }) => received.includes('"id":"early"'));
      wire.socket.destroy();
    });

    test("clients that run far ahead get every answer, in order, with no more input", async () => {
      const clients = await Promise.all(["a", "b", "c"].map((name) => server.signIn(name)));
      const call = (id) => ({ jsonrpc: "2.0", id, method: "counts", params: { users: ["a"] } });
      range(1000).forEach((id) => clients.forEach((client) => client.send(call(id))));
      for (const client of clients) {
        for (const id of range(1000)) {
          assert.equal((await client.receive()).id, id);
        }
      }
    });

    test("a client that stops reading for a while misses nothing", async () => {
      const { fan, sent } = await stuckFan(server, "poet");
      const answer = fan.call("ping");
      fan.socket.resume();
      await answer;
      await waitFor(() => heard(fan).length === sent());
      assert.deepEqual(heard(fan), range(sent()));
      assert.equal((await server.metrics()).fanwire_queued_bytes, 0);
    });

    test("a bad frame from a client whose socket is full does not spin the worker", async () => {
      const { fan } = await stuckFan(server, "critic");
      BAD_FRAMES[1007](fan.socket);
      range(40).forEach(() => fan.send(" ".repeat(KIB)));
      assert.ok((await busyTime(server, 300)) < 100);
      fan.socket.terminate();
      await waitFor(async () => (await server.metrics()).fanwire_queued_bytes === 0);
    });

    test("a client that never reads is closed at the limit; others miss nothing", async () => {
      const { fans, announce, sent } = await fansOf(server, "star", ["stuck", "keen"]);
      const [stuck, keen] = fans;
      stuck.socket.pause();
      for (let metrics = {}; !metrics.fanwire_slow_readers_closed_total;) {
        await Promise.all(range(40).map(announce));
        await waitFor(() => heard(keen).length === sent(), { interval: 1 });
        metrics = await server.metrics();
        assert.ok(metrics.fanwire_queued_bytes < 1300 * KIB);
        assert.ok(sent() < 20_000, "the slow reader was never closed");
      }
      stuck.socket.resume();
      assert.equal(await stuck.closed, 4103);
      assert.deepEqual(heard(stuck), range(heard(stuck).length));
      assert.deepEqual(heard(keen), range(sent()));
    });
  });
}

describe("deadlines", { concurrency: true }, () => {
  let server;
  before(async () => {
    const flags = ["--auth-seconds", 2, "--heartbeat-seconds", 1];
    server = await startServer({ tls: true, flags });
  });
  after(() => server.stop());

  test("a client that never signs in is closed with 4102", async () => {
    assert.equal(await (await server.connect()).closed, 4102);
  });

  test("a client that does not answer a ping is closed with 4104", async () => {
    const client = await server.connect({ autoPong: false });
    await client.call("auth", { token: server.apiKey });
    assert.equal(await client.closed, 4104);
  });

  test("a client that asks and never reads is paused, then closed with 4103", async () => {
    const client = await server.signIn("greedy");
    client.socket.pause();
    const params = { users: range(200).map((index) => `${index}`.padEnd(128, "x")) };
    range(300).forEach((id) => client.send({ jsonrpc: "2.0", id, method: "counts", params }));
    await waitFor(async () => (await server.metrics()).fanwire_slow_readers_closed_total === 1);
    client.socket.resume();
    assert.equal(await client.closed, 4103);
  });

  const ANSWERS = {
    "a pong": (client, payload) => client.socket.pong(payload),
    "a ping": (client) => client.socket.ping("hello"),
    "a message": (client) => client.send(pingText("alive")),
  };
  for (const [name, answer] of Object.entries(ANSWERS)) {
    test(`${name} answers the heartbeat`, async () => {
      const client = await server.connect({ autoPong: false });
      await client.call("auth", { token: server.apiKey });
      for (const beat of range(3)) {
        answer(client, ...(await withDeadline(once(client.socket, "ping"), `ping ${beat}`)));
      }
      await client.call("ping");
    });
  }

  test("a TLS handshake that never starts, or never ends, is dropped", async () => {
    const plain = server.url.replace("https", "http");
    const [silent, slow] = [await openWire(plain), await openWire(plain)];
    await slow.write("\x16\x03\x01\x02\x00\x01");
    await Promise.all([silent.closed(), slow.closed()]);
  });

  const UNFINISHED = {
    head: "GET /healthz HTTP/1.1\r\nx-slow: ",
    body: requestText("POST", "/api/ping", { "content-length": 60_000 }),
  };
  for (const [part, start] of Object.entries(UNFINISHED)) {
    test(`a request ${part} that trickles in is dropped`, async (t) => {
      const wire = await openWire(server.url);
      await wire.write(start);
      const trickle = setInterval(() => wire.write(" "), 100);
      t.after(() => clearInterval(trickle));
      await wire.closed();
      assert.equal(wire.received, "");
    });
  }
});
