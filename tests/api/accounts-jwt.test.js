import assert from "node:assert/strict";
import { describe, it } from "node:test";
import Redis from "ioredis";
import { SignJWT, UnsecuredJWT } from "jose";
import { JWT_SECRET, PASSWORD, startServer, waitFor } from "../support/harness.js";
import { times, useScene } from "../support/scene.js";

const REVOKED = { code: 401, reason: "revoked_token" };
const now = () => Math.floor(Date.now() / 1000);
const nextSecond = (second = now()) => waitFor(() => now() > second);

describe("the app's own login", () => {
  const scene = useScene({ servers: 2 });
  const signIn = (id, claims) => scene.server.signIn(id, { claims });
  const profileAfter = async (id, claims) => (await signIn(id, claims)).auth.user;

  it("refuses tokens that are unsigned, wrongly signed, timeless or out of time", async () => {
    const claims = { sub: "ada", exp: now() + 60 };
    const sign = (header, secret) =>
      new SignJWT(claims)
        .setProtectedHeader(header)
        .sign(Buffer.from(secret), { crit: { x: true } });
    const tokens = [
      new UnsecuredJWT(claims).encode(),
      `${new UnsecuredJWT(claims).encode()}AAAA`,
      await sign({ alg: "HS256" }, `${JWT_SECRET}x`),
      await sign({ alg: "HS512" }, JWT_SECRET),
      await sign({ alg: "HS256", crit: ["x"], x: 1 }, JWT_SECRET),
      await scene.server.token("ada", { exp: undefined }),
      await scene.server.token("ada", { exp: Date.now() }),
      await scene.server.token("ada", { iat: Date.now() }),
      await scene.server.token("ada", { nbf: now() + 60 }),
      ...(await Promise.all([undefined, "a b", "author:1"].map((id) => scene.server.token(id)))),
      "a.b.c",
    ];
    for (const token of tokens) {
      await assert.rejects(scene.server.authenticate(token), { reason: "invalid_token" }, token);
    }
    await assert.rejects(signIn("ada", { exp: now() - 1 }), { reason: "expired_token" });
    await assert.rejects(scene.backend.call("user", { user: "ada" }), { reason: "unknown_user" });
  });

  it("takes the profile from claims, where an absent one changes nothing", async () => {
    const id = "auth0|x";
    const claims = { preferred_username: "Ann", name: "Ann E", picture: "https://example.org/a" };
    const profile = { id, username: "Ann", name: "Ann E", avatar: "https://example.org/a" };
    assert.deepEqual(await profileAfter(id, claims), profile);
    assert.deepEqual(await profileAfter(id, { name: null, picture: "javascript:1" }), profile);
    assert.deepEqual(await profileAfter(id, { name: "Ann F" }), { ...profile, name: "Ann F" });
  });

  it("leaves a taken username null, until it is free", async () => {
    const [first, second, third] = times(3, () => scene.newId());
    const usernameAfter = async (id, preferred_username) =>
      (await profileAfter(id, { preferred_username })).username;
    await usernameAfter(first, "popular");
    assert.equal(await usernameAfter(second, "POPULAR"), null);
    const put = await scene.backend.call("put_user", {
      user: third,
      username: "popular",
      name: "C",
    });
    assert.deepEqual([put.username, put.name], [null, "C"]);
    await usernameAfter(first, "modest");
    assert.equal(await usernameAfter(second, "POPULAR"), "POPULAR");
  });

  it("lets put_user win over claims, field by field", async () => {
    const id = scene.newId();
    await scene.backend.call("put_user", { user: id, name: "Put", data: { badge: 1 } });
    const profile = await profileAfter(id, { name: "Claim", picture: "/a.png" });
    assert.deepEqual(profile, {
      id,
      username: null,
      name: "Put",
      avatar: "/a.png",
      data: { badge: 1 },
    });
  });

  it("publishes nothing for a repeated auth or put_user", async (t) => {
    const id = scene.newId();
    const { url, prefix } = scene.server.store;
    const listener = new Redis(url);
    t.after(() => listener.disconnect());
    const kinds = [];
    const ownLines = new RegExp(`(?<=^${id} )[pa]`, "gm");
    listener.on("message", (_, lines) => kinds.push(...(lines.match(ownLines) ?? [])));
    await listener.subscribe(`${prefix}:feed:0`);
    const signInAndPut = async () => {
      await signIn(id, { preferred_username: id, name: "Same" });
      await scene.backend.call("put_user", { user: id, surname: "Same", private: true });
    };
    await signInAndPut();
    await signInAndPut();
    // An announcement takes the same way, so it arrives after any profile line.
    await scene.backend.call("announce", { as: id, data: "end" });
    await waitFor(() => kinds.includes("a"));
    assert.deepEqual(kinds, ["p", "p", "a"]);
  });

  it("leaves accounts, names and the directory to the app", async () => {
    const [ada] = await scene.people(1);
    const stranger = await scene.server.connect();
    const password = PASSWORD;
    const refused = [
      () => stranger.call("register", { username: "x", password }),
      () => stranger.call("login", { username: "x", password }),
      () => ada.call("change_password", { password, new_password: password }),
      () => ada.call("update_profile", { name: "Mine", private: true }),
      () => scene.backend.call("put_user", { user: ada.id, password }),
    ];
    for (const call of refused) {
      await assert.rejects(call, { code: 403, reason: "app_login" });
    }
    await assert.rejects(ada.call("users"), { code: 403, reason: "forbidden" });
    await assert.rejects(scene.backend.call("put_user", { user: "topic:1" }), { code: -32602 });
    assert.equal((await ada.call("update_profile", { private: true })).private, true);
    assert.equal((await scene.backend.call("users", { limit: 1 })).items[0].user.id, ada.id);
  });

  it("lets the backend delete a suspended user", async () => {
    const [user] = await scene.crowd(1, { suspended: true });
    await scene.backend.call("delete_account", { as: user });
    await assert.rejects(scene.backend.call("user", { user }), { reason: "unknown_user" });
  });

  it("logout revokes just that token", async () => {
    const id = scene.newId();
    const [phone, laptop] = [await signIn(id, { jti: "1" }), await signIn(id, { jti: "2" })];
    const tab = await scene.servers[1].authenticate(phone.token);
    await phone.call("logout");
    assert.deepEqual([await phone.closed, await tab.closed], [4001, 4001]);
    await assert.rejects(scene.server.authenticate(phone.token), REVOKED);
    await scene.server.authenticate(laptop.token);
    await laptop.call("ping");
  });

  it("accepts only a later iat after kick, logout everywhere and deletion", async () => {
    const ways = [
      (user) => scene.backend.call("kick", { user: user.id }),
      (user) => user.call("logout", { everywhere: true }),
      (user) => user.call("delete_account"),
    ];
    const users = await scene.people(ways.length);
    const [star] = await scene.crowd(1);
    for (const [index, user] of users.entries()) {
      const tab = await scene.servers[1].signIn(user.id, { claims: { jti: "tab" } });
      await user.call("follow", { user: star });
      await ways[index](user);
      assert.deepEqual([await user.closed, await tab.closed], [4001, 4001]);
      await assert.rejects(scene.server.authenticate(tab.token), REVOKED);
      await assert.rejects(signIn(user.id, { iat: undefined }), REVOKED);
    }
    await nextSecond();
    const returned = await Promise.all(users.map(({ id }) => waitFor(() => signIn(id))));
    const profiles = await Promise.all(returned.map((user) => user.call("user")));
    assert.deepEqual(
      profiles.map((profile) => profile.following),
      [1, 1, 0],
    );
    await assert.rejects(scene.server.authenticate(users[2].token), REVOKED);
  });

  it("kick reaches a token from a clock that is ahead, and a user not yet seen", async () => {
    const early = await signIn(scene.newId(), { iat: now() + 30 });
    await scene.backend.call("kick", { user: early.id });
    assert.equal(await early.closed, 4001);
    const token = await scene.server.token("unseen");
    await scene.backend.call("kick", { user: "unseen" });
    await assert.rejects(scene.server.authenticate(token), REVOKED);
  });

  it("closes a socket whose token expires, but not one that was refreshed", async () => {
    const exp = now() + 3;
    const [kept, lapsed] = await Promise.all(times(2, () => signIn(scene.newId(), { exp })));
    await kept.call("auth", { token: await scene.server.token(kept.id) });
    assert.equal(await lapsed.closed, 4101);
    await kept.call("ping");
  });
});

it("checks issuer and audience, and reads the id from the claim that is named", async (t) => {
  const flags = ["--jwt-issuer", "app", "--jwt-audience", "fans", "--jwt-id-claim", "uid"];
  const server = await startServer({ flags });
  t.after(() => server.stop());
  const signIn = (claims) =>
    server.signIn("ignored", { claims: { iss: "app", aud: "fans", uid: 42, ...claims } });
  assert.equal((await signIn()).id, "42");
  assert.equal((await signIn({ aud: ["other", "fans"], uid: "x" })).id, "x");
  for (const claim of ["iss", "aud", "uid"]) {
    for (const value of [undefined, "some other"]) {
      await assert.rejects(signIn({ [claim]: value }), { reason: "invalid_token" });
    }
  }
});
