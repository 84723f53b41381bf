// SIGTERM: calls finish, and clients leave a few at a time.
import assert from "node:assert/strict";
import { test } from "node:test";
import { API_KEY, startServer, waitFor } from "../support/harness.js";
import { startRedis } from "../support/redis.js";
import { openWire, requestText } from "../support/wire.js";

test("sockets close with 1001, spread over the drain", async () => {
  const server = await startServer({ tls: true, flags: ["--drain-seconds", 1] });
  const clients = await Promise.all(Array.from({ length: 60 }, () => server.backend()));
  const stopped = server.stop({ keepClients: true });
  const closes = await Promise.all(
    clients.map(async (client) => [await client.closed, Date.now()]),
  );
  await stopped;
  assert.ok(closes.every(([code]) => code === 1001));
  const times = closes.map(([, at]) => at);
  assert.ok(Math.max(...times) - Math.min(...times) > 500);
});

test("calls under way finish, idle connections close, and new ones are refused", async (t) => {
  const redis = await startRedis();
  t.after(() => redis.stop());
  const server = await startServer({ store: { url: redis.url, prefix: "drain" } });
  const [ada, bob] = [await server.signIn("ada"), await server.signIn("bob")];
  const [idle, busy] = [await openWire(server.url), await openWire(server.url)];
  await idle.write(requestText("GET", "/healthz"));
  const headers = { authorization: `Bearer ${API_KEY}`, expect: "100-continue" };
  const request = requestText("POST", "/api/put_user", headers, '{"user":"cy"}');
  await busy.write(request.slice(0, -1));
  await busy.until(({ statuses }) => statuses.length === 1);

  // With Redis holding writes back, the follow is still running when the signal comes.
  await redis.command("CLIENT", "PAUSE", 500, "WRITE");
  const follow = ada.call("follow", { user: bob.id });
  await waitFor(async () => (await server.metrics()).fanwire_calls_in_flight > 0);
  const stopped = server.stop({ keepClients: true });
  await idle.closed();
  await assert.rejects(openWire(server.url), /ECONNREFUSED/);
  await busy.write("}");
  await busy.closed();
  assert.deepEqual(busy.statuses, [100, 200]);
  assert.match(busy.received, /Connection: close/);
  assert.equal((await follow).is_following, true);
  assert.equal(await ada.closed, 1001);
  await stopped;
});

test("a client that does not answer cannot hold the server up", async () => {
  const server = await startServer({ flags: ["--drain-seconds", 0] });
  const ada = await server.signIn("ada");
  ada.socket.pause();
  await server.stop({ keepClients: true });
  ada.socket.resume();
  assert.equal(await ada.closed, 1001);
});
