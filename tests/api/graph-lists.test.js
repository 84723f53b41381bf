import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { follow, idsOf, listIds, unfollow } from "../support/graph.js";
import { times, useScene } from "../support/scene.js";

const LONG_AGO = 1_600_000_000_000;

describe("lists", () => {
  const scene = useScene({ servers: 2 });

  /** New fans of `user` who all followed in one millisecond, in the order of the oldest first. */
  async function addEqualFans(user, count) {
    const ids = times(count, () => scene.newId());
    await scene.importFollows(ids.map((id) => [id, user, LONG_AGO]));
    return ids;
  }

  it("give 50 of the newest by default, and take order, limit and offset", async () => {
    const [ada] = await scene.people(1);
    const oldest = await scene.addFans(ada.id, 60);
    const newest = [...oldest].reverse();
    const read = async (params) => {
      const { items, total, next } = await ada.call("fans", params);
      assert.equal(total, 60);
      return [idsOf(items), next !== null];
    };
    assert.deepEqual(await read(), [newest.slice(0, 50), true]);
    assert.deepEqual(await read({ order: "oldest", limit: 3 }), [oldest.slice(0, 3), true]);
    assert.deepEqual(await read({ offset: 5, limit: 2 }), [newest.slice(5, 7), true]);
    assert.deepEqual(await read({ offset: 58, order: "oldest" }), [oldest.slice(58), false]);
    assert.deepEqual(await read({ limit: 60 }), [newest, false]);
    assert.deepEqual(await read({ offset: 1000 }), [[], false]);
  });

  it("page alike, whichever list it is", async () => {
    const [ada] = await scene.people(1);
    const callEach = (method, ids) => Promise.all(ids.map((user) => ada.call(method, { user })));
    const mutuals = await scene.addFans(ada.id, 5);
    await callEach("follow", mutuals);
    const [blocked, muted] = [await scene.crowd(5), await scene.crowd(5)];
    await Promise.all([callEach("block", blocked), callEach("mute", muted)]);
    await ada.call("update_profile", { private: true });
    const requests = await scene.addFans(ada.id, 5);
    const lists = { fans: mutuals, following: mutuals, mutuals, blocked, muted, requests };
    for (const [method, ids] of Object.entries(lists)) {
      assert.deepEqual(await listIds(ada, method, { limit: 2, order: "oldest" }), ids, method);
      assert.deepEqual(await listIds(ada, method, { limit: 2 }), [...ids].reverse(), method);
      assert.equal((await ada.call(method, { limit: 1 })).total, 5, method);
    }
  });

  it("give each of 1,000 fans with one time once, in pages of 7", async () => {
    const [ada] = await scene.people(1);
    const ids = await addEqualFans(ada.id, 1000);
    assert.deepEqual(await listIds(ada, "fans", { limit: 7, order: "oldest" }), ids);
    assert.deepEqual(await listIds(ada, "fans", { limit: 7 }), ids.reverse());
  });

  for (const order of ["newest", "oldest"]) {
    it(`skip and repeat nobody, ${order} first, while others and the cursor's own entry go`, async () => {
      const [ada] = await scene.people(1);
      const ids = [...(await addEqualFans(ada.id, 60)), ...(await scene.addFans(ada.id, 20))];
      const expected = order === "oldest" ? ids : ids.reverse();
      const seen = [];
      let cursor;
      do {
        const page = await ada.call("fans", { order, cursor, limit: 6 });
        const onPage = idsOf(page.items);
        seen.push(...onPage);
        await scene.each([onPage[0], onPage.at(-1)], "unfollow", ada.id);
        await scene.addFans(ada.id, 1);
        cursor = page.next;
      } while (cursor !== null);
      assert.deepEqual(seen.slice(0, ids.length), expected);
      assert.equal(new Set(seen).size, seen.length);
    });
  }

  it("take a cursor that another server gave", async () => {
    const [ada, bob] = await scene.people(2);
    const ids = await scene.addFans(ada.id, 3);
    const { next } = await ada.call("fans", { limit: 2 });
    assert.deepEqual(idsOf((await bob.call("fans", { user: ada.id, cursor: next })).items), [
      ids[0],
    ]);
  });

  it("refuse a damaged cursor, or one of another list, and never start again", async () => {
    const [ada, bob] = await scene.people(2);
    await scene.addFans(ada.id, 3);
    const { next } = await ada.call("fans", { limit: 1 });
    const changeAt = (index) =>
      next.slice(0, index) + (next[index] === "A" ? "Q" : "A") + next.slice(index + 1);
    const invalid = { code: -32602, reason: "invalid_cursor" };
    for (const cursor of [
      "x",
      "!!!",
      next.slice(0, -2),
      `${next}AA`,
      ...times(next.length, changeAt),
    ]) {
      await assert.rejects(ada.call("fans", { cursor }), invalid, cursor);
    }
    await assert.rejects(ada.call("following", { cursor: next }), invalid);
    await assert.rejects(bob.call("fans", { cursor: next }), invalid);
    await assert.rejects(ada.call("fans", { cursor: next, offset: 1 }), {
      reason: "invalid_params",
    });
  });

  it("page through whom two both follow, however sparse the overlap", async () => {
    const [ada, bob, eve] = await scene.people(3);
    const ids = times(1500, () => scene.newId());
    const isShared = (_, index) => index % 211 === 0;
    const rows = (fan, parity) =>
      ids
        .filter((id, index) => index % 2 === parity || isShared(id, index))
        .map((id) => [fan.id, id, LONG_AGO]);
    await scene.importFollows([...rows(ada, 0), ...rows(bob, 1)]);
    const shared = ids.filter(isShared);
    assert.deepEqual(
      await listIds(ada, "common", { user: bob.id, limit: 3, order: "oldest" }),
      shared,
    );
    const pair = { user: ada.id, with: bob.id };
    assert.deepEqual(await listIds(eve, "common", pair), [...shared].reverse());
    const skipped = await eve.call("common", { ...pair, order: "oldest", offset: 1, limit: 1 });
    assert.deepEqual(idsOf(skipped.items), [shared[1]]);
    assert.deepEqual(await listIds(eve, "common", { user: ada.id }), []);
  });

  it("are never stale on one server after a write was acknowledged on another", async () => {
    const [reader, ada] = await scene.people(2);
    const [user] = await scene.crowd(1);
    const read = async () => [
      idsOf((await reader.call("fans", { user })).items),
      idsOf((await reader.call("following", { user: ada.id })).items),
    ];
    for (let round = 0; round < 60; round++) {
      await follow(ada, { id: user });
      assert.deepEqual(await read(), [[ada.id], [user]]);
      await read();
      await unfollow(ada, { id: user });
      assert.deepEqual(await read(), [[], []]);
      await read();
    }
  });

  it("close and show new names at once, when another server made the change", async () => {
    const [ada, reader] = await scene.people(2);
    const [fan] = await scene.addFans(ada.id, 1);
    const read = () => reader.call("fans", { user: ada.id });
    for (let round = 0; round < 20; round++) {
      await scene.backend.call("put_user", { user: fan, name: `Name ${round}` });
      await scene.onceSpread(async () => {
        assert.equal((await read()).items[0].user.name, `Name ${round}`);
      });
      await ada.call("block", { user: reader.id });
      await assert.rejects(read(), { reason: "blocked" });
      await ada.call("unblock", { user: reader.id });
      await read();
      await ada.call("update_profile", { private: true });
      await assert.rejects(read(), { reason: "private" });
      await ada.call("update_profile", { private: false });
      await read();
    }
  });
});
