// What a failover can do to one user's events and writes, brought about by a restart.
import assert from "node:assert/strict";
import { test } from "node:test";
import { follow, listIds } from "../support/graph.js";
import { eventually, startServer, waitFor } from "../support/harness.js";
import { ownerOf } from "../support/redis-failover.js";
import { startCluster, startRedis } from "../support/redis.js";

async function serve(t) {
  const redis = await startRedis();
  const server = await startServer({ store: { url: redis.url } });
  t.after(() => server.stop().finally(() => redis.stop()));
  return { redis, server };
}

/** Ada is sent an event that the next primary never had; that one stored another just before it. */
async function forkEvents({ redis, server }) {
  const [ada, bob] = await Promise.all(["ada", "bob"].map((id) => server.signIn(id)));
  await follow(bob, ada);
  const { seq, at } = await ada.next("new_fan");
  const key = (name) => `${server.store.prefix}:{ada}:${name}`;
  await redis.command("LSET", key("inbox"), 0, `${seq - 1} m ${at} bob`);
  await redis.command("HSET", key("user"), "seq", seq - 1);
  await redis.command("SAVE");
  await redis.kill();
  await redis.start();
  return { ada, seq };
}

test("a client that returns with a lost event as `since` hears that it missed one", async (t) => {
  const { redis, server } = await serve(t);
  const { ada, seq } = await forkEvents({ redis, server });
  await ada.next("gap");
  const back = await waitFor(() => server.signIn("ada", { since: seq }), "ada to sign in");
  assert.equal((await back.next("gap")).seq, seq);
});

test("a client that was sent a lost event hears of an earlier one that it missed", async (t) => {
  const { redis, server } = await serve(t);
  const { ada, seq } = await forkEvents({ redis, server });
  assert.equal((await ada.next("gap")).seq, seq);
  const backend = await server.backend();
  await eventually(() => backend.call("notify", { users: ["ada"], data: 1, key: "once" }));
  assert.ok((await ada.next("notice")).seq > seq);
  assert.equal(ada.seen("gap").length, 1);
});

test("a primary that takes no writes refuses a follow, and says that nothing changed", async (t) => {
  const { redis, server } = await serve(t);
  const [ada, bob] = await Promise.all(["ada", "bob"].map((id) => server.signIn(id)));
  await redis.command("CONFIG", "SET", "min-replicas-to-write", 1);
  await assert.rejects(follow(bob, ada), { code: 503, reason: "store_unavailable" });
  await redis.command("CONFIG", "SET", "min-replicas-to-write", 0);
  assert.equal((await follow(bob, ada)).changed, true);
});

test("on Cluster, a deletion that was undone on any primary stops hiding the account", async (t) => {
  const cluster = await startCluster();
  const server = await startServer({ store: { url: cluster.url } });
  t.after(() => server.stop().finally(() => cluster.stop()));
  const hasNoSubscriber = async (node) => (await node.command("PUBSUB", "CHANNELS")).length === 0;
  const [ada, backend] = [await server.signIn("ada"), await server.backend()];
  let [serial, node] = [0];
  do {
    node = await ownerOf(cluster, `fan${++serial}`);
  } while (!(await hasNoSubscriber(node)));
  const fan = `fan${serial}`;
  await backend.call("put_user", { user: fan });
  await backend.call("follow", { as: fan, user: "ada" });
  await node.command("SAVE");
  await node.command("HSET", `${server.store.prefix}:{${fan}}:user`, "state", "gone");
  await node.command("PUBLISH", `${server.store.prefix}:feed:0`, `${fan} p`);
  await eventually(async () => assert.deepEqual(await listIds(ada, "fans"), []));

  await node.kill();
  await node.start();
  await eventually(async () => assert.deepEqual(await listIds(ada, "fans"), [fan]));
});
