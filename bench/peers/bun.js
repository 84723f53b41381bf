// The fastest stack that a user could hand-write: Bun's native WebSocket server (uWebSockets),
// its native auto-pipelining Redis client, one Lua call per follow, cached profiles, no JSON re-encoding.
import { RedisClient } from "bun";
import { FOLLOW, port, redisUrl, tls, userFromToken } from "./common.js";

const redis = new RedisClient(redisUrl);
const subscriber = new RedisClient(redisUrl);
const sha = await redis.send("SCRIPT", ["LOAD", FOLLOW]);
const subscriptions = new Map();
const profiles = new Map();

function join(ws, topic) {
  ws.subscribe(topic);
  if (!subscriptions.has(topic)) {
    subscriptions.set(
      topic,
      subscriber.subscribe(topic, (message) => server.publish(topic, message)),
    );
  }
  return subscriptions.get(topic);
}

const methods = {
  async auth(ws, { token }) {
    const user = userFromToken(token);
    ws.data = { id: user.id, profile: JSON.stringify(user) };
    await Promise.all([
      redis.set(`uinfo:${user.id}`, ws.data.profile),
      join(ws, `user:${user.id}`),
    ]);
    return `{"user":${ws.data.profile}}`;
  },
  async follow(ws, { user }) {
    const [changed, mutual] = await redis.send("EVALSHA", [
      sha,
      "0",
      ws.data.id,
      user,
      String(Date.now()),
      ws.data.profile,
      "1",
    ]);
    if (process.env.ANNOUNCE) {
      await join(ws, `fans:${user}`);
    }
    return `{"changed":${changed === 1},"following":true,"mutual":${mutual === 1}}`;
  },
  async fans(ws, { user, limit }) {
    const page = await redis.send("ZREVRANGE", [
      `gz:${user}:fans`,
      "0",
      String(limit - 1),
      "WITHSCORES",
    ]);
    const missing = page.filter(([id]) => !profiles.has(id));
    if (missing.length) {
      const found = await redis.send(
        "MGET",
        missing.map(([id]) => `uinfo:${id}`),
      );
      missing.forEach(([id], i) => profiles.set(id, found[i]));
    }
    return `{"items":[${page.map(([id, at]) => `{"user":${profiles.get(id)},"at":${at}}`).join(",")}]}`;
  },
  async watch(ws, { users }) {
    await Promise.all(users.map((id) => join(ws, `counts:${id}`)));
    return "{}";
  },
  async announce(ws, { data }) {
    const params = `{"user":${ws.data.profile},"at":${Date.now()},"data":${JSON.stringify(data)}}`;
    await redis.publish(
      `fans:${ws.data.id}`,
      `{"jsonrpc":"2.0","method":"announcement","params":${params}}`,
    );
    return "{}";
  },
};

const server = Bun.serve({
  hostname: "127.0.0.1",
  port,
  tls,
  fetch: (request) => (server.upgrade(request) ? undefined : new Response("ok")),
  websocket: {
    async message(ws, text) {
      const { id, method, params } = JSON.parse(text);
      try {
        ws.send(`{"jsonrpc":"2.0","id":${id},"result":${await methods[method](ws, params)}}`);
      } catch (error) {
        ws.send(
          JSON.stringify({ jsonrpc: "2.0", id, error: { code: -32000, message: error.message } }),
        );
      }
    },
  },
});
