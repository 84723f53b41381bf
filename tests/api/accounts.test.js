import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { PASSWORD, eventually, startServer } from "../support/harness.js";
import { times, useScene } from "../support/scene.js";

const INVALID = { code: -32602, reason: "invalid_params" };
const WRONG_PASSWORD = { code: 401, reason: "bad_credentials" };
const REVOKED = { code: 401, reason: "revoked_token" };
const TAKEN = { code: 409, reason: "username_taken" };

async function enter(server, method, username, more = {}) {
  const client = await server.connect();
  const answer = await client.call(method, { username, password: PASSWORD, ...more });
  return Object.assign(client, { answer, id: answer.user.id, token: answer.token });
}
const register = (server, ...rest) => enter(server, "register", ...rest);
const login = (server, ...rest) => enter(server, "login", ...rest);

describe("built-in accounts", () => {
  const scene = useScene({ servers: 2, login: "password" });

  it("counts ids from 1, and spends none on a refused sign-up", async () => {
    const ada = await register(scene.server, "Ada", { name: "Ada", surname: "Example" });
    await assert.rejects(register(scene.server, "ada"), TAKEN);
    assert.equal((await register(scene.servers[1], "bob")).id, "2");
    const profile = { id: "1", username: "Ada", name: "Ada", avatar: null };
    assert.deepEqual(ada.answer.user, profile);
    const { created, ...rest } = await ada.call("user");
    const counts = { fans: 0, following: 0, mutuals: 0 };
    assert.deepEqual(rest, { ...profile, surname: "Example", private: false, ...counts });
    assert.ok(Math.abs(created - Date.now()) < 60_000);
  });

  it("never gives out an id that exists or existed", async () => {
    await scene.backend.call("put_user", { user: "500" });
    await scene.backend.call("delete_account", { as: "500" });
    assert.equal((await register(scene.server, "next")).id, "501");
    const counter = `${scene.server.store.prefix}:site:{site}:ids`;
    await scene.server.store.command("HSET", counter, "last", 499);
    assert.equal((await register(scene.server, "after")).id, "502");
  });

  it("takes usernames that differ only in case or form for one", async () => {
    const { id } = await register(scene.server, "Straße");
    for (const twin of ["STRASSE", "ｓｔｒａｓｓｅ"]) {
      await assert.rejects(register(scene.server, twin), TAKEN);
      assert.equal((await login(scene.server, twin)).id, id);
      assert.equal((await scene.backend.call("user", { username: twin })).username, "Straße");
    }
  });

  it("refuses invisible characters, spaces and short passwords", async () => {
    const hidden = [0x200b, 0x202e, 0x3164, 0x2800, 0xa0, 0xfe0f, 9, 10, 32];
    for (const point of hidden) {
      await assert.rejects(register(scene.server, `a${String.fromCodePoint(point)}b`), INVALID);
    }
    await assert.rejects(register(scene.server, "short", { password: "1234567" }), INVALID);
  });

  it("gives a username to one of many who ask at once", async () => {
    const tries = times(8, (index) => register(scene.servers[index % 2], "wanted"));
    const outcomes = await Promise.allSettled(tries);
    const reasons = outcomes.map((outcome) => outcome.reason?.reason ?? "won").sort();
    assert.deepEqual(reasons, [...times(7, () => "username_taken"), "won"]);
    assert.equal((await scene.backend.call("users", { q: "wanted" })).total, 1);
  });

  it("answers a wrong password and an unknown username alike", async () => {
    await register(scene.server, "known");
    const failure = (username) => login(scene.server, username, { password: "x" }).catch((e) => e);
    const [wrong, unknown] = [await failure("known"), await failure("unknown")];
    assert.equal(wrong.reason, "bad_credentials");
    assert.equal(unknown.message, wrong.message);
  });

  it("works over HTTP, and stores neither token nor password", async () => {
    const params = { username: "curl", password: PASSWORD };
    const { user, token } = (await scene.server.api("register", params, null)).body;
    assert.equal((await scene.servers[1].api("user", {}, token)).body.id, user.id);
    const { command, prefix } = scene.server.store;
    const digests = await command("ZRANGE", `${prefix}:{${user.id}}:tokens`, 0, -1);
    assert.equal(digests.length, 1);
    assert.ok(!token.includes(digests[0]));
    assert.match(await command("HGET", `${prefix}:{${user.id}}:user`, "password"), /^\$argon2id\$/);
  });

  it("refuses a token that was altered", async () => {
    const [ada, bob] = await scene.people(2);
    const [secret, expiry, id] = ada.token.split(".");
    const otherUser = [secret, expiry, bob.token.split(".")[2]].join(".");
    await assert.rejects(scene.server.authenticate(otherUser), REVOKED);
    await assert.rejects(scene.server.authenticate(`${secret}.${expiry}0.${id}`), REVOKED);
    for (const token of ["fwu_", "nonsense", await scene.server.token(ada.id)]) {
      await assert.rejects(scene.server.authenticate(token), { reason: "invalid_token" });
    }
  });

  it("logout closes that token's sockets on every server, and no others", async () => {
    const first = await register(scene.server, "leaver");
    const sameToken = await scene.servers[1].authenticate(first.token);
    const other = await login(scene.servers[1], "leaver");
    assert.deepEqual(await first.call("logout"), {});
    assert.deepEqual([await first.closed, await sameToken.closed], [4001, 4001]);
    await assert.rejects(scene.server.authenticate(first.token), REVOKED);

    const third = await login(scene.server, "leaver");
    await other.call("logout", { everywhere: true });
    assert.deepEqual([await other.closed, await third.closed], [4001, 4001]);
    await assert.rejects(scene.server.authenticate(third.token), REVOKED);
  });

  it("a new password revokes the other tokens", async () => {
    const here = await register(scene.server, "changer");
    const there = await login(scene.servers[1], "changer");
    const change = (password) =>
      here.call("change_password", { password, new_password: "brand new" });
    await assert.rejects(change("not the password"), WRONG_PASSWORD);
    await change(PASSWORD);
    assert.equal(await there.closed, 4001);
    await scene.server.authenticate(here.token);
    await assert.rejects(login(scene.server, "changer"), WRONG_PASSWORD);
    await login(scene.server, "changer", { password: "brand new" });
  });

  it("put_user sets a password, and the same one again revokes nothing", async () => {
    const params = { user: "staff|1", username: "staff", password: PASSWORD };
    await scene.backend.call("put_user", params);
    const staff = await login(scene.servers[1], "staff");
    await scene.backend.call("put_user", params);
    await scene.server.authenticate(staff.token);
    await scene.backend.call("put_user", { ...params, password: "another one" });
    assert.equal(await staff.closed, 4001);
  });

  it("put_user renames, frees the old username, and refuses a taken one whole", async () => {
    const [one, two] = await scene.crowd(2);
    await scene.backend.call("put_user", { user: one, username: "before" });
    const clash = { user: two, username: "BEFORE", name: "Two" };
    await assert.rejects(scene.backend.call("put_user", clash), TAKEN);
    assert.equal((await scene.backend.call("user", { user: two })).name, null);
    await scene.backend.call("put_user", { user: one, username: "renamed" });
    assert.equal((await scene.backend.call("put_user", clash)).username, "BEFORE");
    assert.equal((await scene.backend.call("user", { username: "renamed" })).id, one);
  });

  it("closes and refuses a suspended user until that is lifted", async () => {
    const user = await register(scene.servers[1], "paused");
    const put = (suspended) => scene.backend.call("put_user", { user: user.id, suspended });
    assert.equal((await put(true)).suspended, true);
    assert.equal(await user.closed, 4001);
    const suspended = { code: 403, reason: "suspended" };
    await assert.rejects(login(scene.server, "paused"), suspended);
    await assert.rejects(scene.server.authenticate(user.token), suspended);
    await put(false);
    await login(scene.server, "paused");
  });

  it("kick closes and revokes", async () => {
    const [, bob] = await scene.people(2);
    await scene.backend.call("kick", { user: bob.id });
    assert.equal(await bob.closed, 4001);
    await assert.rejects(scene.server.authenticate(bob.token), REVOKED);
    await assert.rejects(scene.backend.call("kick", { user: "nobody" }), { code: 404 });
  });

  it("shows a changed profile on every server", async () => {
    const [ada, bob] = await scene.people(2);
    await ada.call("follow", { user: bob.id });
    const shown = async () => (await bob.call("fans")).items[0].user;
    assert.equal((await shown()).name, null);
    const name = '<b>"Ada"</b>\n';
    const changed = await ada.call("update_profile", { name, avatar: "https://example.org/a.png" });
    assert.equal(changed.name, name);
    await eventually(async () => assert.equal((await shown()).name, name));

    const cleared = await ada.call("update_profile", { avatar: null, private: true });
    assert.deepEqual([cleared.name, cleared.avatar, cleared.private], [name, null, true]);
    await assert.rejects(ada.call("update_profile", { avatar: "javascript:alert(1)" }), INVALID);
  });

  it("deletion needs the password, and frees the username but not the id", async () => {
    const gone = await register(scene.server, "goner");
    const tab = await login(scene.servers[1], "goner");
    await assert.rejects(gone.call("delete_account"), INVALID);
    await assert.rejects(gone.call("delete_account", { password: "wrong" }), WRONG_PASSWORD);
    await gone.call("delete_account", { password: PASSWORD });
    assert.equal((await scene.backend.call("users", { q: "goner" })).total, 0);
    assert.notEqual((await register(scene.servers[1], "goner")).id, gone.id);
    assert.deepEqual([await gone.closed, await tab.closed], [4001, 4001]);
    await assert.rejects(scene.backend.call("user", { user: gone.id }), { reason: "unknown_user" });
    await assert.rejects(scene.backend.call("put_user", { user: gone.id }), { reason: "conflict" });
    await assert.rejects(scene.server.authenticate(gone.token), REVOKED);
  });

  it("leaves a store that `check` finds clean", () => scene.run("check"));
});

describe("the directory", () => {
  const scene = useScene({ login: "password" });
  const put = (user, username) => scene.backend.call("put_user", { user, username });

  async function walk(params, betweenPages = () => {}) {
    const users = [];
    for (let cursor; cursor !== null;) {
      const page = await scene.backend.call("users", { ...params, limit: 4, cursor });
      users.push(...page.items.map((item) => item.user));
      cursor = page.next;
      await betweenPages(users.at(-1));
    }
    return users;
  }

  it("lists everyone by age, in either order", async () => {
    const ids = times(10, () => scene.newId());
    for (const id of ids) {
      await put(id);
    }
    const idsIn = async (order) => (await walk({ order })).map((user) => user.id);
    assert.deepEqual(await idsIn("oldest"), ids);
    assert.deepEqual(await idsIn("newest"), ids.reverse());
  });

  it("searches by prefix, and a cursor outlives its own entry", async () => {
    const names = ["ma", "Ma-x", "MAB", "mac", "mad", "mae", "mag", "man", "maß", "maé"];
    await Promise.all([...names, "m", "mb"].map((name) => put(scene.newId(), name)));
    const page = await scene.backend.call("users", { q: "MA", offset: 2, limit: 1 });
    assert.deepEqual([page.total, page.items[0].user.username], [10, "MAB"]);
    assert.ok(page.items[0].at > 0);
    const elsewhere = scene.backend.call("users", { q: "m", cursor: page.next });
    await assert.rejects(elsewhere, { reason: "invalid_cursor" });

    const found = await walk({ q: "mA" }, ({ id }) => put(id, null));
    assert.deepEqual(
      found.map((user) => user.username),
      names,
    );
    const nothing = { items: [], total: 0, next: null };
    assert.deepEqual(await scene.backend.call("users", { q: "zz" }), nothing);
  });
});

describe("limits on built-in accounts", () => {
  const flags = [
    "--logins-per-minute",
    2,
    "--signups-per-hour",
    2,
    "--trusted-proxy",
    "127.0.0.1/32",
  ];
  const scene = useScene({ servers: 2, login: "password", limits: true, flags });
  let calls = 0;

  /** Calls each server in turn. Resolves with "ok" or the error's reason. */
  async function from(address, method, username, password = PASSWORD) {
    const headers = { "x-forwarded-for": address };
    const client = await scene.servers[calls++ % 2].connect({ headers });
    const error = await client.call(method, { username, password }).then(
      () => null,
      (failure) => failure,
    );
    assert.ok(error?.code !== 429 || error.data.retry_ms > 0);
    return error?.reason ?? "ok";
  }

  it("counts sign-ups by address, and an IPv6 /64 as one", async () => {
    assert.equal(await from("2001:db8::1", "register", "one"), "ok");
    assert.equal(await from("2001:db8::2", "register", "two"), "ok");
    assert.equal(await from("2001:db8::3", "register", "three"), "rate_limited");
    assert.equal(await from("2001:db8:1::1", "register", "three"), "ok");
  });

  it("counts guesses by address and by account, but lets the owner in", async () => {
    assert.equal(await from("192.0.2.1", "register", "owner"), "ok");
    for (const address of ["192.0.2.2", "192.0.2.3", "192.0.2.4"]) {
      assert.equal(await from(address, "login", "owner", "guess"), "bad_credentials");
      assert.equal(await from(address, "login", "owner", "guess"), "bad_credentials");
      assert.equal(await from(address, "login", "someone", "guess"), "rate_limited");
    }
    assert.equal(await from("192.0.2.5", "login", "owner"), "rate_limited");
    assert.equal(await from("192.0.2.1", "login", "owner"), "ok");
  });
});

it("a built-in token expires, and closes its socket", async (t) => {
  const server = await startServer({ login: "password", flags: ["--token-seconds", 2] });
  t.after(() => server.stop());
  const ada = await server.signIn("ada");
  assert.equal(await ada.closed, 4101);
  await assert.rejects(server.authenticate(ada.token), { reason: "expired_token" });
});
