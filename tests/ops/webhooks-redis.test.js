import assert from "node:assert/strict";
import { after, describe, it } from "node:test";
import { follow, unfollow } from "../support/graph.js";
import { startServer, waitFor } from "../support/harness.js";
import { startReceiver } from "../support/receiver.js";
import { startRedis } from "../support/redis.js";

describe("webhooks on a Redis in trouble", async () => {
  const [redis, receiver] = [await startRedis(), await startReceiver()];
  const server = await startServer({ ...receiver.options(), store: { url: redis.url } });
  const lease = `${server.store.prefix}:site:{site}:webhook_lease`;
  const [fan, star] = [await server.signIn("fan"), await server.signIn("star")];
  after(async () => {
    await server.stop();
    await redis.stop();
    receiver.close();
  });

  it("are delivered when it is full", async () => {
    receiver.answer = () => 503;
    await follow(fan, star);
    await redis.command("CONFIG", "SET", "maxmemory", 1);
    await redis.command("DEL", lease);
    await waitFor(() => redis.command("EXISTS", lease));
    receiver.answer = () => 204;
    await receiver.received(1);
    await waitFor(async () => (await server.metrics()).fanwire_webhook_backlog === 0);
    await redis.command("CONFIG", "SET", "maxmemory", 0);
  });

  it("wait while another holds the lease, and resume after every link has broken", async () => {
    receiver.answer = () => 503;
    await unfollow(fan, star);
    await waitFor(async () => (await server.metrics()).fanwire_webhook_backlog === 1);
    await redis.command("SET", lease, "another worker");
    await waitFor(async () => (await server.metrics()).fanwire_webhook_backlog === 0);
    receiver.answer = () => 204;
    await follow(fan, star);
    await redis.command("CLIENT", "KILL", "TYPE", "pubsub");
    await redis.command("CLIENT", "KILL", "TYPE", "normal");
    await waitFor(async () => (await server.metrics()).fanwire_redis_reconnects_total > 0);
    assert.equal(receiver.accepted.length, 1);
    await redis.command("DEL", lease);
    const types = (await receiver.received(3)).map((hook) => hook.type);
    assert.deepEqual(types, ["follow", "unfollow", "follow"]);
  });

  it("pass the lease on at shutdown", async () => {
    assert.equal(await redis.command("EXISTS", lease), 1);
    await server.stop();
    assert.equal(await redis.command("EXISTS", lease), 0);
  });
});
