import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { befriend, countsOf, follow, listIds, unfollow } from "../support/graph.js";
import { eventually, waitFor } from "../support/harness.js";
import { times, useScene } from "../support/scene.js";

const COALESCE_MS = 250;
const watch = (client, ...users) => client.call("watch", { users });
const hearsFans = (client, fans) => client.next("counts", (counts) => counts.fans === fans);

describe("watching counts", () => {
  const scene = useScene({ servers: 2 });

  it("answers like counts, and then pushes each count that changes", async () => {
    const [ada, watcher, bob] = await scene.people(3);
    await follow(bob, ada);
    const users = [ada.id, "nobody"];
    assert.deepEqual(await watch(watcher, ...users), await watcher.call("counts", { users }));
    await follow(ada, bob);
    assert.deepEqual(await watcher.next("counts"), {
      id: ada.id,
      fans: 1,
      following: 1,
      mutuals: 1,
    });
    await unfollow(bob, ada);
    assert.deepEqual(await watcher.next("counts"), {
      id: ada.id,
      fans: 0,
      following: 1,
      mutuals: 0,
    });
  });

  it("pushes at once after a quiet spell", async () => {
    const [watcher, fan] = await scene.people(2);
    const users = await scene.crowd(8);
    await watch(watcher, ...users);
    const delays = [];
    for (const user of users) {
      await fan.call("follow", { user });
      const start = performance.now();
      await watcher.next("counts", ({ id }) => id === user);
      delays.push(performance.now() - start);
    }
    // The median, as a busy machine may delay any one of them.
    assert.ok(delays.sort((a, b) => a - b)[4] < COALESCE_MS / 2, `${delays}`);
  });

  it("pushes at most every 250 ms under a stream of follows, and ends on the truth", async () => {
    const [ada, watcher] = await scene.people(2);
    await watch(watcher, ada.id);
    const start = performance.now();
    let fans = 0;
    while (performance.now() - start < 3 * COALESCE_MS) {
      fans += (await scene.addFans(ada.id, 1)).length;
    }
    await hearsFans(watcher, fans);
    const most = 1 + Math.ceil((performance.now() - start) / COALESCE_MS);
    const pushes = watcher.seen("counts").length;
    assert.ok(pushes <= most, `${pushes} pushes for ${fans} follows; at most ${most} may go`);
  });

  it("agrees with the count and the list when 2,000 of 2,010 fans leave at once", async () => {
    const [ada, watcher] = await scene.people(2);
    const fans = times(2010, () => scene.newId());
    await scene.importFollows(fans.map((id) => [id, ada.id, 1_600_000_000_000]));
    assert.equal((await watch(watcher, ada.id)).items[0].fans, 2010);
    await scene.each(fans.slice(10), "unfollow", ada.id);
    await hearsFans(watcher, 10);
    assert.deepEqual(await countsOf(ada), [10, 0, 0]);
    assert.deepEqual(await listIds(ada, "fans", { order: "oldest" }), fans.slice(0, 10));
    assert.equal(watcher.seen("counts").at(-1).fans, 10);
  });

  it("misses no change that races with the watch", async () => {
    const [watcher, fan] = await scene.people(2);
    const race = async (user) => {
      const [{ items }] = await Promise.all([watch(watcher, user), fan.call("follow", { user })]);
      if (items[0].fans !== 1) {
        await watcher.next("counts", ({ id, fans }) => id === user && fans === 1);
      }
    };
    await Promise.all((await scene.crowd(60)).map(race));
  });

  it("holds 200 accounts for a connection, each counted once", async () => {
    const [watcher] = await scene.people(1);
    const users = times(200, () => scene.newId());
    await watch(watcher, ...users);
    await watch(watcher, users[0], users[0]);
    await assert.rejects(watch(watcher, "one-more"), { code: 429, reason: "watch_limit" });
    assert.deepEqual(await watcher.call("unwatch", { users: [users[0], "never-watched"] }), {});
    await watch(watcher, "one-more");
  });
});

describe("a shared subscription", () => {
  const scene = useScene();
  const topics = async () => (await scene.server.metrics()).fanwire_topics;
  const topicsBecome = (count) => eventually(async () => assert.equal(await topics(), count));

  it("lasts while one tab watches, and is gone after the last", async () => {
    const [user] = await scene.crowd(1);
    const [first, second] = await scene.people(2);
    await topicsBecome(2);
    await Promise.all([watch(first, user), watch(second, user)]);
    await topicsBecome(3);
    await first.call("unwatch", { users: [user] });
    await scene.addFans(user, 1);
    await hearsFans(second, 1);
    await scene.flush(first);
    assert.deepEqual(first.seen("counts"), []);
    await second.call("unwatch", { users: [user] });
    await topicsBecome(2);
    await watch(first, user);
    [first, second].forEach((client) => client.close());
    await topicsBecome(0);
  });
});

describe("announcements", () => {
  const scene = useScene({ servers: 2 });

  async function heard(client) {
    await scene.flush(client);
    return client.seen("announcement").map(({ data }) => data);
  }

  it("reach every tab of every fan on both servers, and are not stored", async () => {
    const [ada, far, near] = await scene.people(3);
    await Promise.all([follow(far, ada), follow(near, ada)]);
    const tab = await scene.server.signIn(far.id);
    const data = { text: "on air\nnow", list: [] };
    const start = Date.now();
    assert.deepEqual(await ada.call("announce", { data }), {});
    for (const fan of [far, near, tab]) {
      const { at, ...rest } = await fan.next("announcement");
      assert.deepEqual(rest, { user: ada.auth.user, data });
      assert.ok(at >= start && at <= Date.now());
    }
    assert.equal((await near.call("inbox")).total, 0);
  });

  it("reach nobody who is not a fan now, or who mutes the sender", async () => {
    const [ada, ...others] = await scene.people(8);
    const [near, far, stranger, left, removed, muting, blocked] = others;
    await Promise.all([near, far, left, removed, muting, blocked].map((fan) => follow(fan, ada)));
    const announce = async (data) => {
      await ada.call("announce", { data });
      await Promise.all([near, far].map((fan) => fan.next("announcement")));
    };
    await announce(1);
    await unfollow(left, ada);
    await ada.call("remove_fan", { user: removed.id });
    await muting.call("mute", { user: ada.id });
    await ada.call("block", { user: blocked.id });
    await announce(2);
    await muting.call("unmute", { user: ada.id });
    await announce(3);
    const clients = [ada, stranger, left, removed, blocked, muting];
    assert.deepEqual(await Promise.all(clients.map(heard)), [[], [], [1], [1], [1], [1, 3]]);
  });

  it("reach a fan who has reconnected, in the order sent", async () => {
    const [ada, bob] = await scene.people(2);
    await befriend(ada, bob);
    bob.close();
    await bob.closed;
    const back = await scene.servers[1].signIn(bob.id);
    await Promise.all(times(30, (data) => ada.call("announce", { data })));
    await back.next("announcement", ({ data }) => data === 29);
    assert.deepEqual(await heard(back), times(30, Number));
  });

  it("find the connected among many fans, and a fan who follows many", async () => {
    const [ada, ...connected] = await scene.people(41);
    const offline = times(1200, () => scene.newId());
    const at = 1_600_000_000_000;
    await scene.importFollows([
      ...[...offline, ...connected.map(({ id }) => id)].map((id) => [id, ada.id, at]),
      ...offline.map((id) => [connected[0].id, id, at]),
    ]);
    await connected[1].call("mute", { user: ada.id });
    await ada.call("announce", { data: "hello" });
    const listening = connected.filter((fan) => fan !== connected[1]);
    await Promise.all(listening.map((fan) => fan.next("announcement")));
    for (const fan of connected) {
      assert.deepEqual(await heard(fan), listening.includes(fan) ? ["hello"] : []);
    }
  });
});

describe("the rate of announcements", () => {
  const scene = useScene({ servers: 2, limits: true, flags: ["--announcements-per-minute", 2] });

  it("is limited for each sender, across servers", async () => {
    const [ada, bob] = await scene.people(2);
    const tab = await scene.servers[1].signIn(ada.id);
    await ada.call("announce", { data: 1 });
    await tab.call("announce", { data: 2 });
    const { code, reason, data } = await tab.call("announce", { data: 3 }).catch((error) => error);
    assert.deepEqual([code, reason], [429, "rate_limited"]);
    assert.ok(data.retry_ms > 0 && data.retry_ms <= 60_000);
    await bob.call("announce", { data: 1 });
  });
});

describe("presence", () => {
  const scene = useScene({ servers: 2 });
  const online = async (...users) => (await scene.backend.call("online", { users })).items;

  it("is true while a user has a socket on any server, and not for the merely watched", async () => {
    const [ada, bob] = await scene.people(2);
    const [away] = await scene.crowd(1);
    const tab = await scene.server.signIn(bob.id);
    await watch(ada, away, bob.id);
    assert.deepEqual(await online(bob.id, away, "nobody", ada.id), [
      { id: bob.id, is_online: true },
      { id: away, is_online: false },
      { id: "nobody", is_online: false },
      { id: ada.id, is_online: true },
    ]);
    tab.close();
    await tab.closed;
    assert.equal((await online(bob.id))[0].is_online, true);
    bob.close();
    await waitFor(async () => !(await online(bob.id))[0].is_online, "bob to go offline");
  });
});
