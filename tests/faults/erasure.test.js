// The erasure of an account too large to finish before `delete_account` is answered.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { follow, inboxLines, listIds, unfollow } from "../support/graph.js";
import { startServer, waitFor } from "../support/harness.js";
import { times, useScene } from "../support/scene.js";
import { assertCheckIsClean } from "./storm/audit.js";

describe("a deleted account with 30,000 fans", () => {
  const scene = useScene();

  it("is hidden while its edges remain, and erased although its server is killed", async () => {
    const { store } = scene.server;
    const [ada, bob] = await scene.people(2);
    await follow(ada, bob);
    await unfollow(ada, bob);
    await scene.importFollows(times(30_000, () => [scene.newId(), ada.id, 1_600_000_000_000]));
    await ada.call("delete_account");
    await scene.server.kill();

    const key = (id, name) => `${store.prefix}:{${id}}:${name}`;
    const [fan] = await store.command("ZRANGE", key(ada.id, "fans"), 10_000, 10_000);
    assert.equal(await store.command("ZCARD", key(fan, "follow")), 1);
    assert.equal(await store.command("LLEN", key(bob.id, "inbox")), 1);
    const server = (scene.servers[0] = await startServer({ store }));
    assert.deepEqual(await listIds(await server.signIn(fan), "following"), []);
    assert.deepEqual(await inboxLines(await server.signIn(bob.id)), []);

    const isErased = async () => (await store.command("EXISTS", key(bob.id, "inbox"))) === 0;
    await waitFor(isErased, { what: "the erasure to end", timeout: 60_000, interval: 100 });
    assert.equal(await store.command("ZCARD", key(fan, "follow")), 0);
    await assertCheckIsClean(store);
  });
});
