// On one Redis, between an account's deletion and the erasure of its edges.
import assert from "node:assert/strict";
import { test } from "node:test";
import { follow, setPrivate } from "../support/graph.js";
import { startServer } from "../support/harness.js";
import { startReceiver } from "../support/receiver.js";

test("nobody accepts or removes a deleted account, so no webhook follows its delete", async (t) => {
  const receiver = await startReceiver();
  const server = await startServer(receiver.options());
  t.after(() => server.stop().finally(() => receiver.close()));
  const [star, fan, asker] = await Promise.all(
    ["star", "fan", "asker"].map((id) => server.signIn(id)),
  );
  await follow(fan, star);
  await setPrivate(star);
  await follow(asker, star);
  // As a deletion leaves it, but with no entry in the journal to start the erasure.
  const { command, prefix } = server.store;
  for (const { id } of [fan, asker]) {
    await command("DEL", `${prefix}:{${id}}:user`);
    await command("HSET", `${prefix}:{${id}}:user`, "state", "gone");
  }

  assert.deepEqual(await star.call("accept", { user: "asker" }), { changed: false });
  assert.deepEqual(await star.call("reject", { user: "asker" }), { changed: false });
  assert.deepEqual(await star.call("remove_fan", { user: "fan" }), { changed: false });
  assert.deepEqual((await receiver.received(2)).map(({ line }) => line).sort(), [
    "follow fan star",
    "request asker star",
  ]);
});
