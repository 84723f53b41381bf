// What a failover can do to one user's events and writes, brought about on a single Redis.
import assert from "node:assert/strict";
import { test } from "node:test";
import { follow } from "../support/graph.js";
import { eventually, startServer } from "../support/harness.js";
import { startRedis } from "../support/redis.js";

async function serve(t) {
  const redis = await startRedis();
  const server = await startServer({ store: { url: redis.url } });
  t.after(() => server.stop().finally(() => redis.stop()));
  return { redis, server };
}

test("a client that was sent a lost event hears of an earlier one that it missed", async (t) => {
  const { redis, server } = await serve(t);
  const [ada, bob] = await Promise.all(["ada", "bob"].map((id) => server.signIn(id)));
  await follow(bob, ada);
  const { seq, at } = await ada.next("new_fan");
  // The next primary never had that event, and stored another just before it.
  const key = (name) => `${server.store.prefix}:{ada}:${name}`;
  await redis.command("LSET", key("inbox"), 0, `${seq - 1} m ${at} bob`);
  await redis.command("HSET", key("user"), "seq", seq - 1);
  await redis.command("SAVE");
  await redis.kill();
  await redis.start();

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
