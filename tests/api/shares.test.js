import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { follow, readList, setPrivate } from "../support/graph.js";
import { eventually } from "../support/harness.js";
import { times, useScene } from "../support/scene.js";

const readsOf = (user) => ({
  user: { user },
  counts: { users: [user] },
  watch: { users: [user] },
  history: { user, step: "day" },
});

describe("shares", () => {
  const scene = useScene({ servers: 2 });
  const open = (token) => scene.servers[1].authenticate(token);

  async function assertReads(wall, user) {
    for (const [method, params] of Object.entries(readsOf(user))) {
      await wall.call(method, params);
    }
  }

  async function assertCannotRead(wall, user) {
    for (const [method, params] of Object.entries(readsOf(user))) {
      await assert.rejects(wall.call(method, params), { reason: "forbidden" }, method);
    }
  }

  it("read their owner's counts and nothing else", async () => {
    const [owner, fan] = await scene.people(2);
    await setPrivate(owner);
    const { token } = await owner.call("share");
    const wall = await open(token);
    assert.deepEqual(wall.auth.share, { users: [owner.id], all: false, alerts: false });
    await assertReads(wall, owner.id);
    await assertCannotRead(wall, fan.id);
    for (const method of ["fans", "follow"]) {
      await assert.rejects(wall.call(method, { user: owner.id }), { reason: "forbidden" });
    }
    for (const method of ["share", "shares", "top", "inbox"]) {
      await assert.rejects(wall.call(method), { reason: "forbidden" });
    }
    const overHttp = (user) => scene.server.api("counts", { users: [user] }, token);
    assert.equal((await overHttp(owner.id)).status, 200);
    assert.equal((await overHttp(fan.id)).status, 403);
  });

  it("for all public accounts hear no fan of one that has just gone private", async () => {
    const [star, early, late] = await scene.people(3);
    const wall = await open((await scene.backend.call("share", { all: true, alerts: true })).token);
    const own = await open((await star.call("share", { alerts: true })).token);
    await wall.call("watch", { users: [star.id] });
    await follow(early, star);
    await wall.next("counts");
    await setPrivate(star);
    await scene.onceSpread(() => assertCannotRead(wall, star.id));
    await follow(late, star);
    await star.call("accept", { user: late.id });
    await own.next("new_fan", ({ user }) => user.id === late.id);
    await wall.call("ping");
    assert.deepEqual(
      wall.seen("new_fan").map(({ user }) => user.id),
      [early.id],
    );
  });

  it("do not tell which usernames exist, or whose they are", async () => {
    const [owner] = await scene.people(1);
    const [user] = await scene.crowd(1, { username: "someone" });
    const wall = await open((await owner.call("share")).token);
    const errorFor = (username) => wall.call("user", { username }).catch((error) => error);
    const [known, unknown] = await Promise.all([errorFor("someone"), errorFor("nobody")]);
    assert.deepEqual([known.reason, known.message], [unknown.reason, unknown.message]);
    assert.equal(known.reason, "forbidden");
    assert.ok(!known.message.includes(user));
  });

  it("get new fans live only with alerts", async () => {
    const [owner, fan] = await scene.people(2);
    const loud = await open((await owner.call("share", { alerts: true })).token);
    const quiet = await open((await owner.call("share")).token);
    await quiet.call("watch", { users: [owner.id] });
    await follow(fan, owner);
    const { to, user } = await loud.next("new_fan");
    assert.deepEqual([to, user.id], [owner.id, fan.id]);
    await quiet.next("counts", ({ fans }) => fans === 1);
    assert.deepEqual(quiet.seen("new_fan"), []);
  });

  it("name others, or all public accounts, only for the backend", async () => {
    const [user, hidden, named, suspended] = await scene.people(4);
    for (const params of [{ users: [user.id, hidden.id] }, { all: true }]) {
      await assert.rejects(user.call("share", params), { reason: "forbidden" });
    }
    await assert.rejects(scene.backend.call("share"), { reason: "invalid_params" });
    await Promise.all([setPrivate(hidden), setPrivate(named)]);
    await scene.backend.call("put_user", { user: suspended.id, suspended: true });
    const { id, token } = await scene.backend.call("share", { users: [named.id], all: true });
    const wall = await open(token);
    await assertReads(wall, user.id);
    await assertReads(wall, named.id);
    await eventually(() => assertCannotRead(wall, hidden.id));
    await eventually(() => assertCannotRead(wall, suspended.id));
    await scene.backend.call("unshare", { id });
    assert.equal(await wall.closed, 4001);
  });

  it("are revoked one at a time, by their owner, on every server", async () => {
    const [owner, other] = await scene.people(2);
    const [first, second] = [await owner.call("share"), await owner.call("share")];
    const [revoked, kept] = [await open(first.token), await open(second.token)];
    assert.deepEqual(await other.call("unshare", { id: first.id }), { changed: false });
    assert.deepEqual(await owner.call("unshare", { id: first.id }), { changed: true });
    assert.deepEqual(await owner.call("unshare", { id: first.id }), { changed: false });
    assert.equal(await revoked.closed, 4001);
    await assert.rejects(open(first.token), { reason: "revoked_token" });
    await assertReads(kept, owner.id);
    const { items } = await owner.call("shares");
    const { at } = items[0];
    assert.deepEqual(items, [{ id: second.id, at, users: [owner.id], all: false, alerts: false }]);
  });

  it("stop while their owner is suspended, and die with the account", async () => {
    const [owner] = await scene.people(1);
    const { token } = await owner.call("share");
    const first = await open(token);
    await scene.backend.call("put_user", { user: owner.id, suspended: true });
    assert.equal(await first.closed, 4001);
    await assert.rejects(open(token), { reason: "suspended" });
    await scene.backend.call("put_user", { user: owner.id, suspended: false });
    const second = await open(token);
    await scene.backend.call("delete_account", { as: owner.id });
    assert.equal(await second.closed, 4001);
    await assert.rejects(open(token), { reason: "revoked_token" });
  });

  it("cannot be opened with what the store holds, or with a changed token", async () => {
    const [owner] = await scene.people(1);
    const { id, token } = await owner.call("share");
    const { store } = scene.server;
    const stored = await store.command("HGETALL", `${store.prefix}:{${owner.id}}:grants`);
    const [head, secret] = token.split(".");
    assert.match(JSON.stringify(stored), new RegExp(id));
    assert.ok(!JSON.stringify(stored).includes(secret));
    for (const wrong of [id, `${head}.${id}`, `${token}x`, head, "fws_", "fws_AA.x", "fws_e30.x"]) {
      await assert.rejects(open(wrong), { code: 401 });
    }
  });

  it("are at most 100 for a user", async () => {
    const [owner] = await scene.people(1);
    const made = await Promise.all(times(100, () => owner.call("share")));
    await assert.rejects(owner.call("share"), { reason: "conflict" });
    const listed = await readList(owner, "shares", { limit: 7 });
    const sortedIds = (shares) => shares.map((share) => share.id).sort();
    assert.deepEqual(sortedIds(listed), sortedIds(made));
  });
});
