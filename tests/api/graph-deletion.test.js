import assert from "node:assert/strict";
import { describe, it } from "node:test";
import {
  befriend,
  countsOf,
  follow,
  inboxLines,
  listIds,
  setPrivate,
  unfollow,
} from "../support/graph.js";
import { PASSWORD, eventually } from "../support/harness.js";
import { times, useScene } from "../support/scene.js";

describe("a deleted account", () => {
  const scene = useScene({ servers: 2 });

  it("is signed out everywhere and hidden at once", async () => {
    const [ada, bob] = await scene.people(2);
    await befriend(ada, bob);
    await bob.call("fans");
    const tab = await scene.servers[1].signIn(ada.id);
    await ada.call("delete_account");
    await scene.onceSpread(async () => {
      for (const method of ["fans", "following", "mutuals"]) {
        assert.deepEqual(await listIds(bob, method), [], method);
      }
      assert.deepEqual(await inboxLines(bob), []);
    });
    for (const method of ["user", "fans", "follow"]) {
      await assert.rejects(bob.call(method, { user: ada.id }), { reason: "unknown_user" });
    }
    assert.deepEqual(await countsOf(bob, ada.id), [0, 0, 0]);
    assert.deepEqual([await ada.closed, await tab.closed], [4001, 4001]);
  });

  it("leaves no trace with a friend who was offline", async () => {
    const [ada, bob, eve] = await scene.people(3);
    await befriend(ada, bob);
    await follow(eve, bob);
    bob.close();
    await ada.call("delete_account");
    const back = await scene.server.signIn(bob.id, { since: 0 });
    await eventually(async () => {
      assert.deepEqual(await countsOf(back), [1, 0, 0]);
      const { items, total, unread } = await back.call("inbox");
      assert.deepEqual([items.length, total, unread], [1, 1, 1]);
    });
    assert.deepEqual(await scene.alerts(back), [`new_fan ${eve.id}`]);
  });

  it("is erased from the inbox of someone it had followed and left", async () => {
    const [ada, bob] = await scene.people(2);
    await follow(ada, bob);
    await unfollow(ada, bob);
    await ada.call("delete_account");
    assert.equal((await bob.next("read")).unread, 0);
    const { items, total, unread } = await bob.call("inbox");
    assert.deepEqual([items, total, unread], [[], 0, 0]);
  });

  it("is erased from requests, blocks and mutes", async () => {
    const [ada, asked, asking, blocker, muter] = await scene.people(5);
    await Promise.all([setPrivate(ada), setPrivate(asked)]);
    await Promise.all([follow(ada, asked), follow(asking, ada)]);
    await blocker.call("block", { user: ada.id });
    await muter.call("mute", { user: ada.id });
    await ada.call("delete_account");
    const lists = [
      [asked, "requests"],
      [asked, "inbox"],
      [asking, "requests", { sent: true }],
      [blocker, "blocked"],
      [muter, "muted"],
    ];
    for (const [client, method, params] of lists) {
      await eventually(async () => assert.equal((await client.call(method, params)).total, 0));
    }
  });

  it("is erased from many fans while watchers hear and the store stays consistent", async () => {
    const [ada, watcher] = await scene.people(2);
    const fans = times(700, () => scene.newId());
    await scene.importFollows(fans.map((id) => [id, ada.id, 1_600_000_000_000]));
    await watcher.call("watch", { users: [fans[350]] });
    await ada.call("delete_account");
    assert.equal((await watcher.next("counts")).following, 0);
    for (const id of fans) {
      await eventually(async () => assert.deepEqual(await countsOf(watcher, id), [0, 0, 0]));
    }
    await eventually(() => scene.run("check"));
  });

  it("keeps no fan whose follow raced with the deletion", async () => {
    const [ada, ...fans] = await scene.people(20);
    const calls = fans.map((fan) => follow(fan, ada));
    await Promise.allSettled([...calls, ada.call("delete_account")]);
    for (const fan of fans) {
      await eventually(async () => assert.deepEqual(await countsOf(fan), [0, 0, 0]));
    }
  });
});

describe("built-in accounts on two servers", () => {
  const scene = useScene({ servers: 2, login: "password" });

  it("close one token's sockets within a second of logout, and no other sign-in", async () => {
    const ada = await scene.server.signIn("ada");
    const sameToken = await scene.servers[1].authenticate(ada.token);
    const phone = await scene.servers[1].connect();
    await phone.call("login", { username: "ada", password: PASSWORD });
    await ada.call("logout");
    const start = performance.now();
    assert.equal(await sameToken.closed, 4001);
    assert.ok(performance.now() - start < 1000);
    await scene.flush(Object.assign(phone, { id: ada.id }));
  });

  it("free a deleted username, but give its next owner a new id and no fans", async () => {
    const [first, fan] = [await scene.server.signIn("bob"), await scene.server.signIn("eve")];
    await follow(fan, first);
    await first.call("delete_account", { password: PASSWORD });
    const second = await scene.servers[1].signIn("bob");
    assert.notEqual(second.id, first.id);
    assert.deepEqual(await countsOf(second), [0, 0, 0]);
  });
});
