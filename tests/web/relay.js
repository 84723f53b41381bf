// A TCP relay in front of a server on loopback: the network between it and a client, to break.
import { once } from "node:events";
import { connect, createServer } from "node:net";

export async function startRelay(server) {
  const sockets = new Set();
  let isDown = false;
  const listener = createServer((client) => {
    relay.connections++;
    if (isDown) {
      client.destroy();
      return;
    }
    const upstream = connect(server.port, "127.0.0.1");
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(from.unref());
      from.on("error", () => {}).on("close", () => (sockets.delete(from), to.destroy()));
      from.pipe(to);
    }
  });
  await once(listener.listen(0, "127.0.0.1").unref(), "listening");
  const relay = {
    url: server.url.replace(/\d+$/, listener.address().port),
    connections: 0,
    /** Drops every connection, and refuses new ones until `mend`. */
    cut() {
      isDown = true;
      sockets.forEach((socket) => socket.destroy());
    },
    mend() {
      isDown = false;
    },
    /** The open connections carry nothing more, and neither end is told. New ones work. */
    freeze() {
      sockets.forEach((socket) => socket.unpipe().pause());
    },
    stop() {
      relay.cut();
      listener.close();
    },
  };
  return relay;
}
