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
  setPrivate,
  unfollow,
} from "../support/graph.js";
import { eventually } from "../support/harness.js";
import { times, useScene } from "../support/scene.js";

const BLOCKED = { code: 403, reason: "blocked" };
const act = async (client, method, other) =>
  (await client.call(method, { user: other.id })).changed;
const twice = async (...args) => [await act(...args), await act(...args)];

describe("a block", () => {
  const scene = useScene({ servers: 2 });

  it("cuts both edges, stops follows either way, and is not undone by unblocking", async () => {
    const [ada, bob] = await scene.people(2);
    await befriend(ada, bob);
    const alerts = await scene.alerts(ada);
    assert.deepEqual(await twice(ada, "block", bob), [true, false]);
    assert.deepEqual(await listIds(ada, "blocked"), [bob.id]);
    assert.equal((await relationTo(ada, bob)).is_blocked, true);
    assert.equal((await relationTo(bob, ada)).is_blocked, false);
    await assert.rejects(follow(bob, ada), BLOCKED);
    await assert.rejects(follow(ada, bob), BLOCKED);
    assert.equal(await act(bob, "unblock", ada), false);
    assert.deepEqual(await twice(ada, "unblock", bob), [true, false]);
    assert.deepEqual(
      [await countsOf(ada), await countsOf(bob)],
      [
        [0, 0, 0],
        [0, 0, 0],
      ],
    );
    assert.deepEqual(await scene.alerts(ada), alerts);
    assert.equal(await act(bob, "follow", ada), true);
  });

  it("holds until both have lifted theirs", async () => {
    const [ada, bob] = await scene.people(2);
    await Promise.all([act(ada, "block", bob), act(bob, "block", ada)]);
    await act(ada, "unblock", bob);
    await assert.rejects(follow(ada, bob), BLOCKED);
    await assert.rejects(follow(bob, ada), BLOCKED);
  });

  it("cuts requests both ways, and takes each out of the other's inbox", async () => {
    const [ada, bob, eve] = await scene.people(3);
    await follow(eve, ada);
    await Promise.all([setPrivate(ada), setPrivate(bob)]);
    await befriend(ada, bob);
    await act(ada, "block", bob);
    for (const client of [ada, bob]) {
      assert.deepEqual(await listIds(client, "requests"), []);
      assert.deepEqual(await listIds(client, "requests", { sent: true }), []);
    }
    assert.deepEqual([await inboxLines(ada), await inboxLines(bob)], [[`new_fan ${eve.id}`], []]);
    assert.equal((await ada.next("read")).unread, 1);
    assert.equal((await bob.next("read")).unread, 0);
  });

  it("wins over a follow made in the same instant on another server", async () => {
    const race = async ([ada, bob]) => {
      await Promise.allSettled([follow(bob, ada), act(ada, "block", bob)]);
      await eventually(async () => {
        assert.deepEqual(
          [await countsOf(ada), await countsOf(bob)],
          [
            [0, 0, 0],
            [0, 0, 0],
          ],
        );
      });
    };
    await Promise.all((await Promise.all(times(20, () => scene.people(2)))).map(race));
  });

  it("keeps either of the two out of the other's suggestions", async () => {
    const [ada, friend, blocker, blocked, other] = await scene.people(5);
    await follow(ada, friend);
    await Promise.all([blocker, blocked, other].map((target) => follow(friend, target)));
    await Promise.all([act(blocker, "block", ada), act(ada, "block", blocked)]);
    assert.deepEqual(idsOf((await ada.call("suggestions")).items), [other.id]);
  });
});

describe("mutes and removed fans", () => {
  const scene = useScene({ servers: 2 });

  it("a mute silences events only, and its target cannot tell", async () => {
    const [ada, bob] = await scene.people(2);
    const view = async () => [await relationTo(bob, ada), await bob.call("user", { user: ada.id })];
    const unmuted = await view();
    assert.deepEqual(await twice(ada, "mute", bob), [true, false]);
    assert.deepEqual(await view(), unmuted);
    assert.deepEqual(await listIds(ada, "muted"), [bob.id]);
    assert.equal((await relationTo(ada, bob)).is_muted, true);
    await befriend(ada, bob);
    assert.deepEqual(await countsOf(ada), [1, 1, 1]);
    assert.deepEqual(await inboxLines(ada), []);
    assert.deepEqual(await scene.alerts(bob), [`new_fan ${ada.id}`, `now_mutual ${ada.id}`]);
    assert.deepEqual(await twice(ada, "unmute", bob), [true, false]);
    assert.deepEqual(await scene.alerts(ada), []);
  });

  it("a mute silences a request, which still waits", async () => {
    const [ada, bob] = await scene.people(2);
    await Promise.all([setPrivate(ada), act(ada, "mute", bob)]);
    await follow(bob, ada);
    assert.deepEqual(await listIds(ada, "requests"), [bob.id]);
    assert.deepEqual(await scene.alerts(ada), []);
  });

  it("remove_fan cuts one edge, and the fan may return without a second alert", async () => {
    const [ada, bob] = await scene.people(2);
    await befriend(ada, bob);
    const alerts = await scene.alerts(ada);
    assert.deepEqual(await twice(ada, "remove_fan", bob), [true, false]);
    assert.deepEqual(
      [await countsOf(ada), await countsOf(bob)],
      [
        [0, 1, 0],
        [1, 0, 0],
      ],
    );
    assert.equal((await follow(bob, ada)).is_mutual, true);
    assert.deepEqual(await scene.alerts(ada), alerts);
  });
});

describe("a private account", () => {
  const scene = useScene({ servers: 2 });
  const REQUESTED = followResult({ changed: true, is_requested: true });

  async function withRequest() {
    const [ada, bob] = await scene.people(2);
    await setPrivate(ada);
    assert.deepEqual(await follow(bob, ada), REQUESTED);
    return [ada, bob];
  }

  it("turns a follow into one request that both can list", async () => {
    const [ada, bob] = await withRequest();
    assert.deepEqual(await follow(bob, ada), { ...REQUESTED, changed: false });
    assert.deepEqual(await listIds(ada, "requests"), [bob.id]);
    assert.deepEqual(await listIds(bob, "requests", { sent: true }), [ada.id]);
    assert.equal((await relationTo(bob, ada)).is_requested, true);
    assert.deepEqual(
      [await countsOf(ada), await countsOf(bob)],
      [
        [0, 0, 0],
        [0, 0, 0],
      ],
    );
    assert.deepEqual(await scene.alerts(ada), [`follow_request ${bob.id}`]);
  });

  it("gains the fan when it accepts, at that time, and both are told", async () => {
    const [ada, bob] = await withRequest();
    assert.equal(await act(bob, "accept", ada), false);
    const start = Date.now();
    assert.deepEqual(await twice(ada, "accept", bob), [true, false]);
    const [fan] = await readList(bob, "fans", { user: ada.id });
    assert.ok(fan.user.id === bob.id && fan.at >= start);
    assert.deepEqual(await listIds(ada, "requests"), []);
    assert.deepEqual(await listIds(bob, "requests", { sent: true }), []);
    assert.deepEqual(await scene.alerts(ada), [`follow_request ${bob.id}`, `new_fan ${bob.id}`]);
    assert.deepEqual(await scene.alerts(bob), [`follow_accepted ${ada.id}`]);
  });

  it("rejects in silence, and hears of the next request", async () => {
    const [ada, bob] = await withRequest();
    assert.deepEqual(await twice(ada, "reject", bob), [true, false]);
    assert.deepEqual(await listIds(bob, "requests", { sent: true }), []);
    assert.deepEqual(await scene.alerts(bob), []);
    assert.deepEqual(await follow(bob, ada), REQUESTED);
    assert.deepEqual(await scene.alerts(ada), Array(2).fill(`follow_request ${bob.id}`));
  });

  it("hears once of a request that is withdrawn and sent again", async () => {
    const [ada, bob] = await withRequest();
    assert.deepEqual(await unfollow(bob, ada), followResult({ changed: true }));
    assert.equal(await act(ada, "accept", bob), false);
    assert.deepEqual(await follow(bob, ada), REQUESTED);
    assert.deepEqual(await scene.alerts(ada), [`follow_request ${bob.id}`]);
  });

  it("hears once of a request that its sender ends with a block, and sends again", async () => {
    const [ada, bob] = await withRequest();
    await act(bob, "block", ada);
    await act(bob, "unblock", ada);
    assert.deepEqual(await follow(bob, ada), REQUESTED);
    assert.deepEqual(await scene.alerts(ada), [`follow_request ${bob.id}`]);
  });

  it("keeps its fans on going private, but asks one who left to request", async () => {
    const [ada, bob] = await scene.people(2);
    await follow(bob, ada);
    await setPrivate(ada);
    assert.deepEqual(await follow(bob, ada), followResult({ is_following: true }));
    await unfollow(bob, ada);
    assert.deepEqual(await follow(bob, ada), REQUESTED);
  });

  it("leaves requests waiting on going public, until their senders follow again", async () => {
    const [ada, bob] = await withRequest();
    await setPrivate(ada, false);
    assert.deepEqual(await listIds(ada, "requests"), [bob.id]);
    assert.deepEqual(await follow(bob, ada), followResult({ changed: true, is_following: true }));
    assert.deepEqual(await listIds(ada, "requests"), []);
    assert.deepEqual(await listIds(bob, "requests", { sent: true }), []);
  });

  it("shows a mere requester nothing through suggestions or announcements", async () => {
    const [ada, bob] = await withRequest();
    const [, fan] = await scene.people(2);
    await follow(fan, ada);
    await act(ada, "accept", fan);
    await follow(ada, fan);
    assert.deepEqual(await bob.call("suggestions"), { items: [] });
    await ada.call("announce", { data: "for fans" });
    await fan.next("announcement");
    assert.deepEqual(await scene.alerts(bob), []);
  });
});
