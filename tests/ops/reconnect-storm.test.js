import assert from "node:assert/strict";
import { test } from "node:test";
import { connect } from "../../web/fanwire.js";
import WebSocket from "ws";
import { eventually, startServer, waitFor } from "../support/harness.js";

const CLIENTS = 2000;
const PATIENCE_MS = 90_000;

test("after a restart under 2,000 clients all return, spread out, and miss nothing", async (t) => {
  const first = await startServer();
  const ids = Array.from({ length: CLIENTS }, (_, n) => `user-${n}`);
  const clients = [];
  const retryDelays = [];
  let notices = 0;
  t.after(() => clients.forEach((client) => client.close()));
  for (const id of ids) {
    let lostAt;
    class TimedSocket extends WebSocket {
      constructor(url) {
        super(url);
        if (lostAt) {
          retryDelays.push(performance.now() - lostAt);
          lostAt = undefined;
        }
      }
    }
    const client = connect({
      url: first.url,
      token: await first.token(id),
      WebSocket: TimedSocket,
    });
    client.on("state", (state) => state === "reconnecting" && (lostAt = performance.now()));
    client.on("notice", () => notices++);
    clients.push(client);
  }
  const allAre = (state) =>
    waitFor(() => clients.every((client) => client.state === state), PATIENCE_MS);
  await allAre("live");

  await first.kill();
  await allAre("reconnecting");
  const second = await startServer({
    store: first.store,
    flags: ["--listen", `127.0.0.1:${first.port}`],
  });
  for (let n = 0; n < CLIENTS; n += 200) {
    await second.api("notify", { users: ids.slice(n, n + 200), data: { text: "back" } });
  }
  await allAre("live");
  await eventually(() => assert.equal(notices, CLIENTS));

  retryDelays.sort((a, b) => a - b);
  const spread = retryDelays[CLIENTS * 0.9] - retryDelays[CLIENTS * 0.1];
  assert.ok(spread > 400, `the middle 80% of first retries came within ${spread} ms`);

  const connections = async () => (await second.metrics()).fanwire_websockets;
  await eventually(async () => assert.equal(await connections(), CLIENTS));
  clients.slice(500).forEach((client) => client.close());
  await eventually(async () => assert.equal(await connections(), 500));
  clients.forEach((client) => client.close());
  await second.stop();
});
