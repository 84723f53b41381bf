// More than the store or the server can take.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { after, before, describe, it } from "node:test";
import { countsOf, follow, listIds } from "../support/graph.js";
import { eventually, startServer, waitFor } from "../support/harness.js";
import { startRedis } from "../support/redis.js";
import { times } from "../support/scene.js";
import { assertCheckIsClean } from "./storm/audit.js";

const MAX_CALLS_IN_FLIGHT = 120;

describe("under pressure", () => {
  let redis, server;

  before(async () => {
    redis = await startRedis();
    const flags = ["--max-calls-in-flight", MAX_CALLS_IN_FLIGHT];
    server = await startServer({ store: { url: redis.url }, flags, tls: true, limits: false });
  });

  after(async () => {
    await server.stop();
    await redis.stop();
  });

  async function people(prefix, count) {
    const clients = [];
    while (clients.length < count) {
      clients.push(await server.signIn(`${prefix}${clients.length}`));
    }
    return clients;
  }

  it("a full Redis refuses new follows whole, and still serves reads and removals", async () => {
    const [ada, bob, cy] = await people("full", 3);
    await follow(ada, bob);
    await follow(cy, ada);
    await redis.command("CONFIG", "SET", "maxmemory", 1);
    try {
      await assert.rejects(follow(bob, ada), { code: 503, reason: "store_full" });
      assert.deepEqual(await listIds(ada, "fans"), [cy.id]);
      assert.equal((await ada.call("unfollow", { user: bob.id })).changed, true);
    } finally {
      await redis.command("CONFIG", "SET", "maxmemory", 0);
    }
    assert.deepEqual(await countsOf(bob), [0, 0, 0]);
    assert.equal((await follow(bob, ada)).changed, true);
    await assertCheckIsClean(server.store);
  });

  it("a flood on a stalled Redis is shed with 503, and what was accepted is kept", async () => {
    const [star, ...fans] = await people("flood", MAX_CALLS_IN_FLIGHT + 50);
    const outcomes = [];
    redis.freeze();
    const calls = fans.map((fan) =>
      follow(fan, star).then(
        () => outcomes.push({ id: fan.id }),
        ({ code, reason }) => outcomes.push({ code, reason }),
      ),
    );
    try {
      const excess = fans.length - MAX_CALLS_IN_FLIGHT;
      await waitFor(() => outcomes.length >= excess, "the excess to be shed");
    } finally {
      redis.thaw();
    }
    await Promise.all(calls);

    const accepted = outcomes.filter(({ id }) => id).map(({ id }) => id);
    assert.equal(accepted.length, MAX_CALLS_IN_FLIGHT);
    for (const outcome of outcomes.filter(({ id }) => !id)) {
      assert.deepEqual(outcome, { code: 503, reason: "overloaded" });
    }
    assert.deepEqual((await listIds(star, "fans")).sort(), accepted.sort());
    await assertCheckIsClean(server.store);
  });

  it("a client that runs far ahead gets every answer, and others are served meanwhile", async () => {
    const [flooder, ada, bob] = await people("ahead", 3);
    const count = 4000;
    let answered = 0;
    const calls = times(count, async (index) => {
      const { changed } = await flooder.call(index % 2 ? "unfollow" : "follow", { user: ada.id });
      answered++;
      return changed;
    });
    await follow(bob, ada);
    assert.ok(answered < count, "the other client had to wait for the whole flood");
    assert.ok((await Promise.all(calls)).every(Boolean));
    assert.deepEqual(await listIds(ada, "fans"), [bob.id]);
  });

  it("handshakes that never finish hold nobody up, and are dropped", async () => {
    const startOfClientHello = Buffer.from([0x16, 0x03, 0x01, 0x02, 0x00, 0x01]);
    const stalled = times(200, () => connect(server.port, "127.0.0.1").on("error", () => {}));
    await Promise.all(stalled.map((socket) => once(socket, "connect")));
    stalled.forEach((socket, index) =>
      socket.resume().write(startOfClientHello.subarray(0, index % 7)),
    );

    const [ada, bob] = await people("slow", 2);
    await follow(ada, bob);
    await bob.next("new_fan");
    assert.ok(
      stalled.some((socket) => !socket.destroyed),
      "they were gone before the test began",
    );
    await eventually(() => assert.ok(stalled.every((socket) => socket.destroyed)));
  });
});
