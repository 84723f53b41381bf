import assert from "node:assert/strict";
import { describe, it } from "node:test";
import {
  befriend,
  countsOf,
  follow,
  followResult,
  idsOf,
  inboxLines,
  listIds,
  readList,
  relationTo,
  unfollow,
} from "../support/graph.js";
import { eventually, waitFor } from "../support/harness.js";
import { times, useScene } from "../support/scene.js";

const UNKNOWN_USER = { code: 404, reason: "unknown_user" };
const clockPasses = (at) => waitFor(() => Date.now() > at + 1);

describe("the graph, on two servers", () => {
  const scene = useScene({ servers: 2 });

  it("shows a follow on both sides, with one time, and counts it", async () => {
    const [ada, bob] = await scene.people(2);
    await scene.backend.call("put_user", { user: ada.id, username: ada.id, name: 'A "<b>" é' });
    const start = Date.now();
    assert.deepEqual(await follow(ada, bob), followResult({ changed: true, is_following: true }));
    const fans = await bob.call("fans");
    const { at } = fans.items[0];
    assert.ok(at >= start && at <= Date.now());
    const user = { id: ada.id, username: ada.id, name: 'A "<b>" é', avatar: null };
    assert.deepEqual(fans, { items: [{ user, at }], total: 1, next: null });
    const [followed] = await readList(bob, "following", { user: ada.id });
    assert.deepEqual([followed.user.id, followed.at], [bob.id, at]);
    assert.deepEqual(await countsOf(ada), [0, 1, 0]);
    assert.deepEqual(await countsOf(bob), [1, 0, 0]);
  });

  it("makes mutuals of a follow back, until either leaves", async () => {
    const [ada, bob] = await scene.people(2);
    await follow(ada, bob);
    const mutual = followResult({ changed: true, is_following: true, is_mutual: true });
    assert.deepEqual(await follow(bob, ada), mutual);
    assert.deepEqual(await listIds(ada, "mutuals"), [bob.id]);
    assert.deepEqual(await listIds(bob, "mutuals"), [ada.id]);
    assert.deepEqual(await unfollow(ada, bob), followResult({ changed: true }));
    assert.deepEqual(await countsOf(ada), [1, 0, 0]);
    assert.deepEqual(await countsOf(bob), [0, 1, 0]);
  });

  it("changes nothing when a follow is repeated, not even its time", async () => {
    const [ada, bob] = await scene.people(2);
    await befriend(ada, bob);
    const read = () => Promise.all(["fans", "mutuals", "inbox"].map((method) => bob.call(method)));
    const first = await read();
    await clockPasses(Date.now());
    assert.deepEqual(await follow(ada, bob), followResult({ is_following: true, is_mutual: true }));
    assert.deepEqual(await read(), first);
  });

  it("lets nobody act on themselves, or follow an unknown id", async () => {
    const [ada] = await scene.people(1);
    for (const method of ["follow", "unfollow", "block", "mute", "remove_fan", "accept"]) {
      const call = ada.call(method, { user: ada.id });
      await assert.rejects(call, { code: -32602, reason: "self_target" });
    }
    for (const method of ["follow", "block", "mute", "fans", "following", "mutuals", "common"]) {
      await assert.rejects(ada.call(method, { user: "nobody" }), UNKNOWN_USER);
    }
    await assert.rejects(ada.call("follow", { user: "author:999" }), UNKNOWN_USER);
    assert.deepEqual(await countsOf(ada), [0, 0, 0]);
  });

  it("answers changed: false when there is nothing to remove or accept", async () => {
    const [ada, bob] = await scene.people(2);
    for (const method of ["unfollow", "remove_fan", "unblock", "unmute", "accept", "reject"]) {
      for (const user of [bob.id, "nobody"]) {
        assert.equal((await ada.call(method, { user })).changed, false, method);
      }
    }
  });

  it("never counts below zero when fans and strangers unfollow twice", async () => {
    const [ada, stranger] = await scene.people(2);
    const fans = await scene.addFans(ada.id, 3);
    await scene.each([...fans, ...fans, stranger.id], "unfollow", ada.id);
    assert.deepEqual(await countsOf(ada), [0, 0, 0]);
    await follow(stranger, ada);
    assert.deepEqual(await countsOf(ada), [1, 0, 0]);
  });

  it("alerts exactly once, on one worker and across servers", async () => {
    const [ada, far, near] = await scene.people(3);
    await follow(near, ada);
    await follow(far, ada);
    assert.deepEqual(await scene.alerts(ada), [`new_fan ${near.id}`, `new_fan ${far.id}`]);
    assert.deepEqual(
      ada.seen("new_fan").map(({ fans }) => fans),
      [1, 2],
    );
    assert.deepEqual(await scene.alerts(far), []);
  });

  it("sends new_fan and then now_mutual for a follow back", async () => {
    const [ada, bob] = await scene.people(2);
    await befriend(ada, bob);
    assert.deepEqual(await scene.alerts(ada), [`new_fan ${bob.id}`, `now_mutual ${bob.id}`]);
    assert.deepEqual(await scene.alerts(bob), [`new_fan ${ada.id}`, `now_mutual ${ada.id}`]);
  });

  it("sends one now_mutual each to two who follow each other in the same instant", async () => {
    const race = async ([ada, bob]) => {
      await Promise.all([follow(ada, bob), follow(bob, ada)]);
      for (const [one, other] of [
        [ada, bob],
        [bob, ada],
      ]) {
        const expected = [`new_fan ${other.id}`, `now_mutual ${other.id}`];
        assert.deepEqual((await scene.alerts(one)).sort(), expected);
        assert.deepEqual(await countsOf(one), [1, 1, 1]);
      }
    };
    const pairs = await Promise.all(times(25, () => scene.people(2)));
    await Promise.all(pairs.map(race));
  });

  it("changes once when two tabs follow in the same instant", async () => {
    const [ada, bob] = await scene.people(2);
    const tab = await scene.servers[1].signIn(ada.id);
    const results = await Promise.all([follow(ada, bob), follow(tab, bob)]);
    assert.deepEqual(results.map(({ changed }) => changed).sort(), [false, true]);
    assert.deepEqual(await scene.alerts(bob), [`new_fan ${ada.id}`]);
  });

  it("alerts once for 50 follows and unfollows, and keeps the newest time", async () => {
    const [ada, bob] = await scene.people(2);
    await Promise.all(times(50, () => [follow(ada, bob), unfollow(ada, bob)]).flat());
    const start = Date.now();
    await follow(ada, bob);
    const { items } = await bob.call("fans");
    assert.deepEqual(idsOf(items), [ada.id]);
    assert.ok(items[0].at >= start);
    assert.equal((await bob.call("inbox")).unread, 1);
    assert.deepEqual(await scene.alerts(bob), [`new_fan ${ada.id}`]);
  });

  it("does not repeat now_mutual when a friend leaves and returns", async () => {
    const [ada, bob] = await scene.people(2);
    await befriend(ada, bob);
    for (const [one, other] of [
      [ada, bob],
      [bob, ada],
    ]) {
      await unfollow(one, other);
      assert.equal((await follow(one, other)).is_mutual, true);
    }
    assert.deepEqual(await inboxLines(ada), [`new_fan ${bob.id}`, `now_mutual ${bob.id}`]);
    assert.deepEqual(await inboxLines(bob), [`new_fan ${ada.id}`, `now_mutual ${ada.id}`]);
  });

  it("alerts again when the follow ended more than 24 hours ago", async () => {
    const [ada, bob] = await scene.people(2);
    const { prefix, command } = scene.server.store;
    // No test can wait a day, so this one moves the stored times back.
    async function returnAfter(hours) {
      await unfollow(ada, bob);
      const key = `${prefix}:{${bob.id}}:ties`;
      const tie = await command("HGET", key, ada.id);
      await command(
        "HSET",
        key,
        ada.id,
        tie.replace(/\d{13}/g, (at) => at - hours * 3_600_000),
      );
      await follow(ada, bob);
      return (await scene.alerts(bob)).length;
    }
    await follow(ada, bob);
    assert.deepEqual([await returnAfter(23.9), await returnAfter(24.1)], [1, 2]);
  });

  it("sends nothing and keeps the time when an import repeats a follow", async () => {
    const [ada, bob] = await scene.people(2);
    await follow(ada, bob);
    const fans = await bob.call("fans");
    await scene.importFollows([[ada.id, bob.id, 1_500_000_000_000]]);
    assert.deepEqual(await bob.call("fans"), fans);
    assert.deepEqual(await scene.alerts(bob), [`new_fan ${ada.id}`]);
  });

  it("keeps apart ids that a double would round together", async () => {
    const ids = ["9007199254740992", "9007199254740993"];
    const [even, odd] = await Promise.all(ids.map((id) => scene.server.signIn(id)));
    even.send(`{"jsonrpc":"2.0","id":"x","method":"follow","params":{"user":${odd.id}}}`);
    assert.equal((await even.receive()).result.changed, true);
    assert.deepEqual(await scene.alerts(odd), [`new_fan ${ids[0]}`]);
    assert.deepEqual(await listIds(even, "following"), [ids[1]]);
    const { body } = await scene.server.api("counts", `{"users":[${ids}]}`);
    assert.deepEqual(body.items, [
      { id: ids[0], fans: 0, following: 1, mutuals: 0 },
      { id: ids[1], fans: 1, following: 0, mutuals: 0 },
    ]);
  });

  it("carries every kind of id exactly", async () => {
    const [ada] = await scene.people(1);
    const ids = ["auth0|x", "007", "7", "1e3", "a:fans", "*", "%s'<>&,", "site", "~".repeat(128)];
    for (const id of ids) {
      const other = await scene.server.signIn(id);
      await befriend(other, ada);
      assert.deepEqual(await inboxLines(other), [`new_fan ${ada.id}`, `now_mutual ${ada.id}`]);
    }
    assert.deepEqual((await listIds(ada, "mutuals", { limit: 1 })).sort(), [...ids].sort());
    const alerts = ids.flatMap((id) => [`new_fan ${id}`, `now_mutual ${id}`]);
    assert.deepEqual(await scene.alerts(ada), alerts);
  });

  it("answers counts and relation in the order asked, with zeros for unknown ids", async () => {
    const olderFans = await scene.crowd(2);
    const [ada, bob, eve] = await scene.people(3);
    await scene.each(olderFans, "follow", bob.id);
    await befriend(ada, bob);
    await follow(eve, ada);
    const users = [bob.id, "nobody", eve.id, bob.id];
    const counts = await ada.call("counts", { users });
    const rows = [
      [bob.id, 3, 1, 1],
      ["nobody", 0, 0, 0],
      [eve.id, 0, 1, 0],
      [bob.id, 3, 1, 1],
    ];
    assert.deepEqual(counts.items.map(Object.values), rows);

    const none = { is_following: false, is_fan: false, is_mutual: false, fan_rank: null };
    const friend = { id: bob.id, is_following: true, is_fan: true, is_mutual: true, fan_rank: 3 };
    const seen = [friend, { id: "nobody", ...none }, { id: eve.id, ...none, is_fan: true }, friend];
    assert.deepEqual((await eve.call("relation", { users, user: ada.id })).items, seen);
    const own = { is_requested: false, is_blocked: false, is_muted: false };
    const { items } = await ada.call("relation", { users });
    assert.deepEqual(
      items,
      seen.map((item) => ({ ...item, ...own })),
    );
    assert.deepEqual(await ada.call("counts", { users: [] }), { items: [] });
  });

  it("moves fan_rank up when an older fan leaves", async () => {
    const [ada, bob, eve] = await scene.people(3);
    await follow(bob, ada);
    await follow(eve, ada);
    assert.equal((await relationTo(eve, ada)).fan_rank, 2);
    await unfollow(bob, ada);
    assert.equal((await relationTo(eve, ada)).fan_rank, 1);
  });

  it("tells the caller's other tabs of each change, and not the tab that made it", async () => {
    const [ada, bob] = await scene.people(2);
    const tabs = await Promise.all(scene.servers.map((server) => server.signIn(ada.id)));
    for (const method of ["follow", "mute", "unmute", "unfollow", "block", "unblock"]) {
      await ada.call(method, { user: bob.id });
      for (const tab of tabs) {
        assert.deepEqual(await tab.next("relation"), await relationTo(ada, bob), method);
      }
    }
    await Promise.all([scene.flush(ada), scene.flush(bob)]);
    assert.deepEqual([...ada.seen("relation"), ...bob.seen("relation")], []);
  });

  it("leaves another tab with the last state, however quickly it changes", async () => {
    const [ada, bob] = await scene.people(2);
    const tab = await scene.servers[1].signIn(ada.id);
    for (let round = 0; round < 100; round++) {
      await Promise.all([follow(ada, bob), unfollow(ada, bob)]);
      // The tab's server has then heard of both changes, and begun its reads before this one.
      await scene.flush(tab);
      await relationTo(tab, bob);
      await eventually(() => assert.equal(tab.seen("relation").at(-1).is_following, false));
    }
  });

  it("suggests those whom most of the followed follow, and nobody followed already", async () => {
    const [ada] = await scene.people(1);
    const friends = await scene.crowd(3);
    const [popular, known, rare] = await scene.crowd(3);
    assert.deepEqual(await ada.call("suggestions"), { items: [] });
    await Promise.all([...friends, known].map((user) => ada.call("follow", { user })));
    await Promise.all([popular, known, ada.id].map((user) => scene.each(friends, "follow", user)));
    await scene.each([friends[0]], "follow", rare);
    const { items } = await ada.call("suggestions");
    assert.deepEqual(
      items.map((item) => [item.user.id, item.followed_by]),
      [
        [popular, 3],
        [rare, 1],
      ],
    );
    assert.deepEqual(idsOf((await ada.call("suggestions", { limit: 1 })).items), [popular]);
  });
});
