import assert from "node:assert/strict";
import { after, before, beforeEach, describe, it } from "node:test";
import { Webhook } from "standardwebhooks";
import { SIGNING_SECRET, startMock } from "../support/app-mock.js";
import { eventually, openStore, runCommand, waitFor } from "../support/harness.js";
import { times, useScene } from "../support/scene.js";
import { importText, summaryOf } from "../support/stored.js";

describe("--profile-url", () => {
  const known = new Map();
  const flags = [];
  let requests, beforeAnswering, mock;

  before(async () => {
    mock = await startMock(async ({ body, headers }) => {
      const { ids } = new Webhook(SIGNING_SECRET).verify(body, headers);
      requests.push(ids);
      const items = ids.filter((id) => known.has(id)).map((id) => ({ id, ...known.get(id) }));
      await beforeAnswering();
      return { items };
    });
    flags.push("--profile-url", mock.url);
  });
  const scene = useScene({ flags, env: { FANWIRE_WEBHOOK_SECRET: SIGNING_SECRET } });
  after(() => mock.stop());
  beforeEach(() => {
    requests = [];
    beforeAnswering = () => {};
  });

  const profileOf = (user) => scene.backend.call("user", { user });
  const fansOf = async (user) =>
    (await scene.backend.call("fans", { user, limit: 200 })).items.map((item) => item.user);

  /** A user with fans whose profiles only the app has. */
  async function starWithFans(count) {
    const [star, ...fans] = times(count + 1, () => scene.newId());
    fans.forEach((id) => known.set(id, { name: `Fan ${id}` }));
    await scene.importFollows(fans.map((id) => [id, star, 1_700_000_000]));
    return { star, fans };
  }

  /** Holds the mock's answers back until the result is called. */
  function hold() {
    let release;
    const held = new Promise((resolve) => (release = resolve));
    beforeAnswering = () => held;
    return release;
  }

  it("keeps its rank over a username through export and import", async () => {
    const [id] = await scene.crowd(1);
    known.set(id, { username: `fetched-${id}` });
    await eventually(async () => assert.equal((await profileOf(id)).username, `fetched-${id}`));
    const [store, copy] = [scene.server.store, await openStore()];
    const { stdout } = await runCommand(["export", "users"], { store });
    summaryOf(await importText(copy, "users", stdout));
    const pinsIn = ({ command, prefix }) => command("HGET", `${prefix}:{${id}}:user`, "pinned");
    assert.deepEqual([await pinsIn(store), await pinsIn(copy)], ["f", "f"]);
  });

  it("makes one request for many misses, and keeps the answers for a day from use", async () => {
    const { star, fans } = await starWithFans(120);
    const page = () => scene.server.api("fans", { user: star, limit: 200 });
    await Promise.all(times(5, page));
    await eventually(async () => {
      assert.ok((await fansOf(star)).every((user) => user.name === `Fan ${user.id}`));
    });
    const asked = requests.filter((ids) => ids.some((id) => fans.includes(id)));
    assert.deepEqual(
      asked.map((ids) => ids.length),
      [120],
    );

    const { command, prefix } = scene.server.store;
    const key = `${prefix}:{${fans[0]}}:profile`;
    await command("EXPIRE", key, 100);
    await profileOf(fans[0]);
    assert.ok((await command("TTL", key)) > 86_000);
  });

  it("ranks put_user over the backend, and the backend over claims", async () => {
    const id = scene.newId();
    known.set(id, { username: "fetched", name: "Fetched", surname: "F", data: { level: 3 } });
    const claims = { preferred_username: "claimed", name: "Claimed", picture: "/claimed.png" };
    const expected = {
      id,
      username: "fetched",
      name: "Fetched",
      avatar: "/claimed.png",
      data: { level: 3 },
    };
    const shown = async () => (await scene.server.signIn(id, { claims })).auth.user;
    await eventually(async () => assert.deepEqual(await shown(), expected));
    assert.deepEqual(await shown(), expected);
    assert.equal((await scene.backend.call("user", { username: "FETCHED" })).surname, "F");
    await scene.backend.call("put_user", { user: id, name: "Put" });
    assert.deepEqual(await shown(), { ...expected, name: "Put" });
  });

  it("refresh_user drops the profile, and an answer that was on its way", async () => {
    const { star, fans } = await starWithFans(1);
    const release = hold();
    await fansOf(star);
    await waitFor(() => requests.flat().includes(fans[0]));
    for (const name of ["Second", "Third"]) {
      known.set(fans[0], { name });
      await scene.backend.call("refresh_user", { user: fans[0] });
      release();
      await eventually(async () => assert.equal((await fansOf(star))[0].name, name));
    }
  });

  it("follow asks before it calls an id unknown", async () => {
    const [ada] = await scene.people(1);
    known.set("newcomer", { name: "New" });
    assert.equal((await ada.call("follow", { user: "newcomer" })).changed, true);
    assert.equal((await profileOf("newcomer")).name, "New");
    await assert.rejects(ada.call("follow", { user: "nobody" }), { reason: "unknown_user" });
    assert.ok(requests.flat().includes("nobody"));
  });

  it("brings no deleted user back", async () => {
    const [id] = await scene.crowd(1);
    known.set(id, { name: "Ghost" });
    await scene.backend.call("delete_account", { as: id });
    await assert.rejects(profileOf(id), { reason: "unknown_user" });
  });

  it("gives null names while the backend is slow, and keeps its late answer", async () => {
    const { star, fans } = await starWithFans(1);
    const release = hold();
    assert.equal((await fansOf(star))[0].name, null);
    release();
    await eventually(async () => assert.equal((await fansOf(star))[0].name, `Fan ${fans[0]}`));
    assert.equal(requests.flat().filter((id) => id === fans[0]).length, 1);
  });

  it("gives null names while the backend fails, and 503 for an id it may know", async () => {
    const [ada] = await scene.people(1);
    const { star, fans } = await starWithFans(1);
    beforeAnswering = () => Promise.reject(new Error("down"));
    assert.equal((await fansOf(star))[0].name, null);
    const unavailable = { code: 503, reason: "backend_unavailable" };
    await assert.rejects(ada.call("follow", { user: "maybe" }), unavailable);
    beforeAnswering = () => {};
    await eventually(async () => assert.equal((await fansOf(star))[0].name, `Fan ${fans[0]}`));
    assert.match(scene.server.log(), /--profile-url failed: HTTP status 500/);
  });

  it("leaves a clean store, and stops cleanly with a request open", async () => {
    await scene.run("check");
    const { star, fans } = await starWithFans(1);
    hold();
    await fansOf(star);
    await waitFor(() => requests.flat().includes(fans[0]));
    await scene.server.stop();
  });
});
