import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { countsOf, followResult } from "../support/graph.js";
import { useScene } from "../support/scene.js";

const DAY_MS = 86_400_000;

/** Follows `count` new users at once through tabs on both servers. */
async function followMany(scene, count) {
  const id = scene.newId();
  const tabs = await Promise.all(scene.servers.map((server) => server.signIn(id)));
  const targets = await scene.crowd(count);
  const calls = targets.map((user, index) => tabs[index % 2].call("follow", { user }));
  const outcomes = await Promise.allSettled(calls);
  const withStatus = (status) => targets.filter((_, index) => outcomes[index].status === status);
  const errors = outcomes.flatMap(({ reason }) => reason ?? []);
  return {
    ada: tabs[0],
    followed: withStatus("fulfilled"),
    refused: withStatus("rejected"),
    errors,
  };
}

describe("the daily follow quota", () => {
  const scene = useScene({ servers: 2, limits: true, flags: ["--follows-per-day", 5] });

  it("holds across servers, and says when to try again", async () => {
    const { ada, refused, errors } = await followMany(scene, 12);
    assert.deepEqual(await countsOf(ada), [0, 5, 0]);
    assert.deepEqual(await countsOf(ada, refused[0]), [0, 0, 0]);
    assert.equal(errors.length, 7);
    for (const { code, reason, data } of errors) {
      assert.deepEqual([code, reason], [429, "follow_quota"]);
      assert.ok(data.retry_ms > 0 && data.retry_ms <= DAY_MS);
    }
  });

  it("is not won back by unfollowing, nor passed by the backend with `as`", async () => {
    const { ada, followed } = await followMany(scene, 5);
    const [user] = followed;
    assert.deepEqual(await ada.call("follow", { user }), followResult({ is_following: true }));
    await ada.call("unfollow", { user });
    await assert.rejects(ada.call("follow", { user }), { reason: "follow_quota" });
    assert.equal((await scene.server.api("follow", { as: ada.id, user })).status, 429);
  });

  it("is not spent by follows that change nothing or are refused", async () => {
    const { ada, followed } = await followMany(scene, 4);
    const [blocker, last] = await scene.crowd(2);
    await scene.each([blocker], "block", ada.id);
    await ada.call("follow", { user: followed[0] });
    await assert.rejects(ada.call("follow", { user: "nobody" }), { reason: "unknown_user" });
    await assert.rejects(ada.call("follow", { user: blocker }), { reason: "blocked" });
    assert.equal((await ada.call("follow", { user: last })).changed, true);
  });
});

describe("the most that one user may follow", () => {
  const scene = useScene({ servers: 2, limits: true, flags: ["--max-following", 3] });
  const overLimit = { code: 429, reason: "following_limit" };

  it("holds across servers, until an unfollow makes room", async () => {
    const { ada, followed, refused, errors } = await followMany(scene, 10);
    assert.deepEqual(await countsOf(ada), [0, 3, 0]);
    errors.forEach(({ code, reason }) => assert.deepEqual({ code, reason }, overLimit));
    await ada.call("unfollow", { user: followed[0] });
    assert.equal((await ada.call("follow", { user: refused[0] })).changed, true);
  });

  it("counts waiting requests, so that acceptances cannot pass it", async () => {
    const { ada } = await followMany(scene, 2);
    const [first, second] = await scene.crowd(2, { private: true });
    await ada.call("follow", { user: first });
    await assert.rejects(ada.call("follow", { user: second }), overLimit);
  });
});
