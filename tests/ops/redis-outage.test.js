// Redis goes away, fails over or moves slots, while clients keep their sockets.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { countsOf, follow, listIds } from "../support/graph.js";
import { httpRequest, startServer, waitFor } from "../support/harness.js";
import { failOver, handOver, moveSlot, ownerOf, waitForHealth } from "../support/redis-failover.js";
import { startProxy } from "../support/redis-proxy.js";
import { startCluster, startRedis, startSentinel } from "../support/redis.js";
import { times } from "../support/scene.js";

const PROMPTLY_MS = 2500;

async function setUp(context, redis, url = redis.url) {
  const server = await startServer({ store: { url } });
  context.after(() => server.stop().finally(() => redis.stop()));
  const [ada, bob] = [await server.signIn("ada"), await server.signIn("bob")];
  const statusOf = async (path) => (await httpRequest(`${server.url}${path}`)).status;
  return { server, ada, bob, statusOf };
}

async function assertFailsPromptly(call) {
  const began = Date.now();
  await assert.rejects(call(), { code: 503, reason: "store_unavailable" });
  assert.ok(Date.now() - began < PROMPTLY_MS, `it took ${Date.now() - began} ms`);
}

async function assertAlertsOnce(fan, star) {
  await waitFor(() => follow(fan, star), "a follow to succeed");
  await star.next("new_fan", ({ user }) => user.id === fan.id);
  assert.equal(star.seen("new_fan").filter(({ user }) => user.id === fan.id).length, 1);
}

describe("under open sockets", { concurrency: 4 }, () => {
  // The 30 seconds pass beside the other tests. They outlast every timeout and backoff.
  it("Redis is away for 30 s: 503 and not ready, then events again", async (context) => {
    const redis = await startRedis({ args: ["--appendonly", "yes"] });
    const { ada, bob, statusOf } = await setUp(context, redis);
    await ada.call("watch", { users: [bob.id] });
    await redis.kill();
    const returnsAt = Date.now() + 30_000;
    await waitFor(async () => (await statusOf("/readyz")) === 503, "the server to notice");
    while (Date.now() < returnsAt) {
      await assertFailsPromptly(() => follow(ada, bob));
      assert.deepEqual([await statusOf("/readyz"), await statusOf("/healthz")], [503, 200]);
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
    await redis.start();
    await waitFor(async () => (await statusOf("/readyz")) === 200, "the server to be ready");
    await assertAlertsOnce(ada, bob);
    await ada.next("counts", ({ id, fans }) => id === bob.id && fans === 1);
  });

  it("Redis freezes: the write in flight is unknown, and later ones fail at once", async (context) => {
    const redis = await startRedis();
    const { ada, bob, statusOf } = await setUp(context, redis);
    redis.freeze();
    await assert.rejects(follow(ada, bob), { code: 503, reason: "outcome_unknown" });
    await assertFailsPromptly(() => follow(bob, ada));
    assert.equal(await statusOf("/readyz"), 503);
    redis.thaw();
    await assertAlertsOnce(ada, bob);
    assert.deepEqual(await listIds(ada, "fans"), []);
  });

  it("the subscribed link falls silent: what it missed arrives", async (context) => {
    const redis = await startRedis();
    const proxy = await startProxy(redis);
    const { ada, bob } = await setUp(context, redis, proxy.url);
    await assertAlertsOnce(bob, ada);
    const { seq } = ada.seen("new_fan")[0];
    proxy.silenceSubscribers();
    assert.equal(proxy.silentCount, 1);
    await ada.call("mark_read", { seq });
    await assertAlertsOnce(ada, bob);
    assert.equal((await ada.next("read")).seq, seq);
  });

  it("scripts are flushed: no call notices", async (context) => {
    const redis = await startRedis();
    const { ada, bob } = await setUp(context, redis);
    await redis.command("SCRIPT", "FLUSH");
    assert.equal((await follow(ada, bob)).changed, true);
    await bob.next("new_fan");
  });

  it("Sentinel fails over: nobody reconnects", async (context) => {
    const redis = await startSentinel();
    const { ada, bob } = await setUp(context, redis);
    await assertAlertsOnce(ada, bob);
    const [primary, replica] = redis.nodes;
    const offset = Number(await primary.info("master_repl_offset"));
    await waitFor(async () => Number(await replica.info("slave_repl_offset")) >= offset);
    await failOver(redis, primary);
    await assertAlertsOnce(bob, ada);
    await bob.next("now_mutual");
    assert.deepEqual(await countsOf(ada), [1, 1, 1]);
  });

  it("a Cluster spreads keys, moves a slot and fails over: events follow", async (context) => {
    const cluster = await startCluster({ replicas: 1 });
    const { server, ada, bob } = await setUp(context, cluster);
    const fans = await Promise.all(times(60, (index) => server.signIn(`fan${index}`)));
    for (const primary of cluster.nodes.slice(0, 3)) {
      const accounts = await primary.command("KEYS", `${server.store.prefix}:{fan*}:user`);
      assert.ok(accounts.length >= 10, `a primary holds only ${accounts.length} of 60 accounts`);
    }
    await moveSlot(cluster, bob.id);
    assert.equal((await follow(ada, bob)).changed, true);
    await bob.next("new_fan");
    await waitForHealth(cluster);
    await handOver(cluster, await ownerOf(cluster, bob.id));
    await assertAlertsOnce(fans[0], bob);
    assert.deepEqual(await countsOf(bob), [2, 0, 0]);
  });
});
