// What most users would pick: Socket.IO with its Redis adapter and ioredis, on Node.js.
import { createServer } from "node:https";
import { createAdapter } from "@socket.io/redis-adapter";
import Redis from "ioredis";
import { Server } from "socket.io";
import { FOLLOW, port, redisUrl, tls, userFromToken } from "./common.js";

const redis = new Redis(redisUrl, { enableAutoPipelining: true });
redis.defineCommand("follow", { numberOfKeys: 0, lua: FOLLOW });
const https = createServer(tls);
const io = new Server(https, {
  transports: ["websocket"],
  adapter: createAdapter(new Redis(redisUrl), new Redis(redisUrl)),
});

const methods = {
  async auth(socket, { token }) {
    const user = userFromToken(token);
    socket.data = { user, profile: JSON.stringify(user) };
    socket.join(`user:${user.id}`);
    await redis.set(`uinfo:${user.id}`, socket.data.profile);
    return { user };
  },
  async follow(socket, { user }) {
    const at = Date.now();
    const me = socket.data.user;
    const [changed, mutual, fans, seq] = await redis.follow(
      me.id,
      user,
      at,
      socket.data.profile,
      "0",
    );
    if (changed) {
      io.to(`user:${user}`).emit("new_fan", { seq, at, user: me, fans });
      io.to(`counts:${user}`).emit("counts", { user, fans });
      if (mutual) {
        io.to([`user:${user}`, `user:${me.id}`]).emit("now_mutual", { at, user: me });
      }
    }
    if (process.env.ANNOUNCE) {
      socket.join(`fans:${user}`);
    }
    return { changed: changed === 1, following: true, mutual: mutual === 1 };
  },
  async fans(socket, { user, limit }) {
    const page = await redis.zrevrange(`gz:${user}:fans`, 0, limit - 1, "WITHSCORES");
    const flat = page.flat();
    const ids = flat.filter((_, i) => i % 2 === 0);
    const profiles = ids.length ? await redis.mget(ids.map((id) => `uinfo:${id}`)) : [];
    return {
      items: profiles.map((profile, i) => ({
        user: JSON.parse(profile),
        at: Number(flat[2 * i + 1]),
      })),
    };
  },
  watch(socket, { users }) {
    socket.join(users.map((id) => `counts:${id}`));
    return {};
  },
  announce(socket, { data }) {
    io.to(`fans:${socket.data.user.id}`).emit("announcement", {
      user: socket.data.user,
      at: Date.now(),
      data,
    });
    return {};
  },
};

io.on("connection", (socket) => {
  socket.onAny(async (method, params, reply) => {
    try {
      reply({ result: await methods[method](socket, params) });
    } catch (error) {
      reply({ error: error.message });
    }
  });
});
https.listen(port, "127.0.0.1");
