import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { follow, idsOf, setPrivate, unfollow } from "../support/graph.js";
import { eventually } from "../support/harness.js";
import { times, useScene } from "../support/scene.js";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const startOf = (time, step) => Math.floor(time / step) * step;

describe("dashboards", () => {
  const scene = useScene();
  const key = (id) => `${scene.server.store.prefix}:{${id}}:history`;
  const redis = (...words) => scene.server.store.command(...words);
  const points = async (params) => (await scene.backend.call("history", params)).items;
  const curve = async (params) => (await points(params)).map((point) => point.fans);

  /** Stores [time, fans] samples, since a test cannot wait for days to pass. */
  function storeSamples(id, samples) {
    const bytes = Buffer.alloc(samples.length * 8);
    samples.forEach(([time, fans], index) => {
      bytes.writeUInt32BE(Math.floor(time / MINUTE), index * 8);
      bytes.writeUInt32BE(fans, index * 8 + 4);
    });
    return redis("SET", key(id), bytes);
  }

  it("history has a point for each step of a default range, and ends in the live count", async () => {
    const [star, fan] = await scene.people(2);
    await follow(fan, star);
    const ranges = { minute: [MINUTE, 60], hour: [HOUR, 48], day: [DAY, 30] };
    for (const [step, [length, count]] of Object.entries(ranges)) {
      const before = Date.now();
      const { items } = await star.call("history", { step });
      const last = items.at(-1);
      assert.ok([before, Date.now()].some((time) => last.at === startOf(time, length)));
      assert.deepEqual(
        items.map((point) => point.at),
        times(count, (index) => last.at - (count - 1 - index) * length),
      );
      assert.deepEqual([items[0].fans, last.fans], [0, 1]);
    }
    await unfollow(fan, star);
    assert.equal((await curve({ user: star.id, step: "day" })).at(-1), 0);
  });

  it("history is recorded while nobody watches, in a few bytes", async () => {
    const [user, unfollowed] = await scene.crowd(2);
    await scene.addFans(user, 3);
    const lastFans = `local bytes = redis.call("GET", KEYS[1]) return bytes:byte(#bytes)`;
    await eventually(async () => assert.equal(await redis("EVAL", lastFans, 1, key(user)), 3));
    assert.ok((await redis("STRLEN", key(user))) <= 16);
    assert.equal(await redis("EXISTS", key(unfollowed)), 0);
  });

  it("history gives each step the count at its end, remembering fans who have left", async () => {
    const [user] = await scene.crowd(1);
    const from = startOf(Date.now(), DAY) - 10 * DAY;
    const after = (minutes, fans) => [from + minutes * MINUTE, fans];
    await storeSamples(user, [after(1, 5), after(59, 9), after(60, 7), after(1500, 2)]);
    const range = (step, length) => curve({ user, step, from, to: from + 2 * length });
    assert.deepEqual(await range("minute", MINUTE), [0, 5, 5]);
    assert.deepEqual(await range("hour", HOUR), [9, 7, 7]);
    assert.deepEqual(await range("day", DAY), [7, 2, 2]);
  });

  it("history draws an imported graph from its follow times", async () => {
    const user = scene.newId();
    const from = Date.UTC(2020, 0, 1);
    const at = [from + 1, from + DAY - 1, from + DAY, from + 3 * DAY];
    await scene.importFollows(at.map((time) => [scene.newId(), user, time]));
    const range = { user, step: "day", from: from - DAY, to: from + 4 * DAY };
    assert.deepEqual(await curve(range), [0, 2, 3, 3, 4, 4]);
  });

  it("history thins old samples to hours and days, and so stays bounded", async () => {
    const [user] = await scene.crowd(1);
    const now = Date.now();
    const daily = times(900, (index) => [now - (940 - index) * DAY, index + 1]);
    const recent = times(4000, (index) => [now - (4001 - index) * MINUTE, index + 1000]);
    await storeSamples(user, [...daily, ...recent]);
    const ranges = [
      { user, step: "minute", from: now - 20 * HOUR, to: now - 2 * MINUTE },
      { user, step: "hour", from: now - 30 * DAY, to: now - 2 * HOUR },
      { user, step: "day", from: now - 700 * DAY, to: now - 2 * DAY },
    ];
    const before = await Promise.all(ranges.map(points));
    await scene.addFans(user, 1);
    await eventually(async () => assert.ok((await redis("STRLEN", key(user))) < 2300 * 8));
    assert.deepEqual(await Promise.all(ranges.map(points)), before);
  });

  it("history bounds its points, and refuses what makes no sense", async () => {
    const [user] = await scene.crowd(1);
    assert.equal((await points({ user, step: "minute", from: 0 })).length, 1500);
    assert.deepEqual(await points({ user, step: "hour", from: Date.now() + DAY }), []);
    assert.equal((await points({ user, step: "day", to: Date.now() + 99 * DAY })).length, 30);
    for (const fault of [{ step: "week" }, { step: "day", from: 2, to: 1 }]) {
      await assert.rejects(points({ user, ...fault }), { reason: "invalid_params" });
    }
    await assert.rejects(points({ user: "nobody", step: "day" }), { reason: "unknown_user" });
  });

  it("top is for the backend where the app has its own login", async () => {
    const [user] = await scene.people(1);
    await assert.rejects(user.call("top"), { reason: "forbidden" });
    assert.ok(Array.isArray((await scene.backend.call("top")).items));
  });
});

describe("top", () => {
  const scene = useScene({ login: "password" });
  const ranking = async (client, limit) =>
    (await client.call("top", { limit })).items.map(({ user, fans }) => [user.id, fans]);
  const becomes = (client, expected, limit) =>
    eventually(async () => assert.deepEqual(await ranking(client, limit), expected));

  it("follows the counts, and shows only whom the caller may see", async () => {
    const [first, second, third, viewer] = await scene.people(4);
    const { id: topic } = await scene.backend.call("put_topic", { name: "Popular" });
    const fans = await scene.crowd(4);
    await scene.each(fans, "follow", topic);
    await scene.each(fans.slice(1), "follow", first.id);
    await scene.each(fans.slice(2), "follow", second.id);
    await scene.each(fans.slice(3), "follow", third.id);
    const [a, b, c] = [first, second, third].map(({ id }, place) => [id, 3 - place]);
    await becomes(viewer, [a, b, c]);
    assert.deepEqual(await ranking(viewer, 2), [a, b]);

    await first.call("block", { user: viewer.id });
    await viewer.call("block", { user: second.id });
    assert.deepEqual(await ranking(viewer, 1), [c]);
    await becomes(scene.backend, [a, b, c]);

    await setPrivate(first);
    await scene.backend.call("put_user", { user: second.id, suspended: true });
    assert.deepEqual(await ranking(third), [c]);
    await setPrivate(first, false);
    await scene.backend.call("put_user", { user: second.id, suspended: false });
    await becomes(third, [a, b, c]);

    await scene.each(fans, "follow", third.id);
    assert.deepEqual(await ranking(third), [[third.id, 4], a, b]);
    await first.call("delete_account", { password: first.password });
    await scene.each(fans, "unfollow", second.id);
    assert.deepEqual(await ranking(third), [[third.id, 4]]);
  });

  it("looks further down when the caller has blocked the leaders", async () => {
    const [viewer] = await scene.people(1);
    const [leaders, fans, [visible]] = await Promise.all([40, 6, 1].map((n) => scene.crowd(n)));
    await Promise.all(leaders.map((user) => scene.each(fans, "follow", user)));
    await scene.each(fans.slice(1), "follow", visible);
    await Promise.all(leaders.map((user) => viewer.call("block", { user })));
    await eventually(async () => {
      assert.equal(idsOf((await scene.backend.call("top")).items).indexOf(visible), 40);
    });
    assert.deepEqual(await ranking(viewer, 1), [[visible, 5]]);
    await scene.run("check");
  });
});
