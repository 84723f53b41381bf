import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, it } from "node:test";
import { SignJWT } from "jose";
import { JSONRPCClient, JSONRPCServer, JSONRPCServerAndClient } from "json-rpc-2.0";
import WebSocket from "ws";
import { JWT_SECRET, eventually } from "../support/harness.js";
import { useScene } from "../support/scene.js";

describe("an off-the-shelf JSON-RPC client", () => {
  const scene = useScene();

  async function connect(t, sub) {
    const socket = new WebSocket(scene.server.wsUrl);
    t.after(() => socket.terminate());
    const client = new JSONRPCClient((request) => socket.send(JSON.stringify(request)));
    const peer = new JSONRPCServerAndClient(new JSONRPCServer(), client);
    socket.on("message", (data) => peer.receiveAndSend(JSON.parse(data)));
    await once(socket, "open");
    const token = await new SignJWT({ sub, name: sub.toUpperCase() })
      .setProtectedHeader({ alg: "HS256" })
      .setExpirationTime("5m")
      .sign(Buffer.from(JWT_SECRET));
    await peer.request("auth", { token });
    return peer;
  }

  it("signs in, calls, batches, and gets events and errors", async (t) => {
    const [ada, bob] = [await connect(t, "ada"), await connect(t, "bob")];
    const fans = [];
    bob.addMethod("new_fan", ({ user }) => void fans.push(user.name));
    assert.equal((await ada.request("follow", { user: "bob" })).is_following, true);
    await eventually(() => assert.deepEqual(fans, ["ADA"]));

    const [followed, mutuals] = await bob.requestAdvanced([
      { jsonrpc: "2.0", id: "a", method: "follow", params: { user: "ada" } },
      { jsonrpc: "2.0", id: "b", method: "mutuals" },
    ]);
    assert.equal(followed.result.is_mutual, true);
    assert.equal(mutuals.result.items[0].user.id, "ada");
    const unknown = { code: 404, data: { reason: "unknown_user" } };
    await assert.rejects(async () => ada.request("follow", { user: "nobody" }), unknown);
  });
});
