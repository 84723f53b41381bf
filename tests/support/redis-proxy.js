// A TCP proxy in front of a test's Redis. It can make a connection fall silent in both directions
// without closing it, as a broken network does.
import { once } from "node:events";
import { connect, createServer } from "node:net";

export async function startProxy(redis) {
  const connections = new Set();
  let isLastWord = () => false;

  function relay(client) {
    const server = connect(redis.port, "127.0.0.1");
    const connection = { client, isSilent: false, isSubscriber: false };
    connections.add(connection);
    client.on("data", (bytes) => {
      const text = bytes.toString("latin1");
      connection.isSubscriber ||= /^S?SUBSCRIBE\r$/m.test(text);
      connection.isSilent ||= isLastWord(text);
      if (!connection.isSilent) {
        server.write(bytes);
      }
    });
    server.on("data", (bytes) => connection.isSilent || client.write(bytes));
    for (const socket of [client, server]) {
      socket.setNoDelay().unref();
      socket.on("error", () => {});
      socket.on("close", () => {
        connections.delete(connection);
        client.destroy();
        server.destroy();
      });
    }
  }

  const listener = createServer(relay).listen(0, "127.0.0.1").unref();
  await once(listener, "listening");
  const { port } = listener.address();
  return {
    port,
    url: `redis://127.0.0.1:${port}`,
    get silentCount() {
      return [...connections].filter(({ isSilent }) => isSilent).length;
    },
    /** A connection falls silent just before it sends text that passes `test`. */
    silenceAt(test) {
      isLastWord = test;
    },
    silenceSubscribers() {
      connections.forEach((connection) => (connection.isSilent ||= connection.isSubscriber));
    },
    stop() {
      connections.forEach(({ client }) => client.destroy());
      listener.close();
    },
  };
}
