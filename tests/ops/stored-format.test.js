// Every later version must open what an earlier one stored. Never edit the fixtures.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, before, test } from "node:test";
import { PASSWORD, openStore, runCommand, startServer, waitFor } from "../support/harness.js";
import { startRedis } from "../support/redis.js";
import { assertConsistent, dumpStore, importText, summaryOf } from "../support/stored.js";

const fixture = (name) => readFileSync(new URL(`../fixtures/${name}`, import.meta.url), "utf8");
const { recordedAt, tokens } = JSON.parse(fixture("format-1.json"));
const env = { FANWIRE_WEBHOOK_SECRET: "a secret that only this test uses" };

let redis, app, appUrl;
const webhooks = [];
before(async () => {
  redis = await startRedis();
  const input = fixture("format-1.redis");
  const answers = execFileSync("redis-cli", ["-u", redis.url], { input, encoding: "utf8" });
  assert.match(answers, /^((\d+|OK)\n)+$/);
  app = createServer(async (request, response) => {
    webhooks.push(JSON.parse(Buffer.concat(await request.toArray())));
    response.end('{"items":[]}');
  });
  await once(app.listen(0, "127.0.0.1"), "listening");
  appUrl = `http://127.0.0.1:${app.address().port}/`;
});
after(() => {
  app.close();
  app.closeAllConnections();
  return redis.stop();
});

test("a format 1 store with built-in accounts opens whole", async (t) => {
  const store = await openStore({ url: redis.url, prefix: "passwords" });
  await assertConsistent(store);
  // The recorded token has expired by now, or will.
  const [digest] = await store.command("ZRANGE", "passwords:{1}:tokens", 0, 0);
  await store.command("ZADD", "passwords:{1}:tokens", Date.now() + 3_600_000, digest);
  const flags = ["--webhook-url", appUrl];
  const server = await startServer({ store, env, flags, login: "password" });
  t.after(() => server.stop());
  const [ada, backend] = await Promise.all([server.authenticate(tokens.ada), server.backend()]);
  const items = async (method, params) => (await backend.call(method, params)).items;
  const names = async (method, params) =>
    (await items(method, params)).map(({ user }) => user.username ?? user.name);

  await t.test("people", async () => {
    const { username, name, surname, data } = await ada.call("user");
    assert.deepEqual([username, name, surname, data], ["Ada", "Ada Ö", "Lovelace", { level: 3 }]);
    const login = (who) => server.api("login", { username: who, password: PASSWORD }, null);
    assert.equal((await login("ADA")).body.user.id, "1");
    assert.equal((await login("eve")).body.error.data.reason, "suspended");
    assert.deepEqual(await names("users", { order: "oldest" }), ["Ada", "bob", "cy", "dee", "eve"]);
    assert.equal((await backend.call("user", { username: "cy" })).private, true);
    assert.ok(Number((await server.signIn("gone")).id) > 6);
  });
  await t.test("the graph", async () => {
    const as = "1";
    assert.deepEqual(await names("following", { as }), ["dee", "Mara Quill", "cy", "bob"]);
    assert.deepEqual(await names("fans", { as }), ["bob"]);
    assert.deepEqual(await names("mutuals", { as }), ["bob"]);
    assert.deepEqual(await names("blocked", { as }), ["eve"]);
    assert.deepEqual(await names("muted", { as }), ["bob"]);
    assert.deepEqual(await names("requests", { as: "3" }), ["bob"]);
    assert.deepEqual(await names("requests", { as: "2", sent: true }), ["cy"]);
  });
  await t.test("the inbox", async () => {
    await backend.call("notify", { users: ["1"], data: {}, key: "welcome" });
    const inbox = await ada.call("inbox");
    assert.deepEqual(
      inbox.items.map(({ type }) => type),
      ["notice", "follow_accepted", "new_fan", "now_mutual", "new_fan"],
    );
    assert.deepEqual([inbox.unread, inbox.items[0].data], [1, { text: "hello" }]);
  });
  await t.test("dashboards and the library", async () => {
    const screen = await server.authenticate(tokens.share);
    const range = { from: recordedAt, to: recordedAt, step: "day" };
    assert.equal((await screen.call("history", { user: "1", ...range })).items.at(-1).fans, 1);
    assert.equal((await ada.call("shares")).total, 1);
    const [book] = await items("books", { author: "author:1", topics: ["topic:1"] });
    assert.deepEqual([book.title, book.price, book.isbn], ["Salt Roads", "12.50", "080442957X"]);
    assert.equal((await items("authors", { q: "mara" }))[0].books, 1);
    const again = await importText(store, "books", "title,isbn\nSalt Roads,080442957X\n");
    assert.deepEqual(summaryOf(again), { present: 1 });
  });
  await t.test("work that was waiting", async () => {
    await waitFor(async () => (await names("top")).sort().join() === "Ada,bob,dee");
    await waitFor(() => webhooks.some(({ type, data }) => type === "block" && data.to === "5"));
    await assertConsistent(store);
  });
});

test("a format 1 store with the app's own login opens whole", async (t) => {
  const store = await openStore({ url: redis.url, prefix: "jwts" });
  await assertConsistent(store);
  const server = await startServer({ store, env, flags: ["--profile-url", appUrl] });
  t.after(() => server.stop());
  assert.equal((await server.api("user", { user: "auth0|x" })).body.name, "Fetched auth0|x");
  const claims = { iat: Math.floor(recordedAt / 1000) - 60 };
  await assert.rejects(server.signIn("auth0|x", { claims }), { reason: "revoked_token" });
});

test("a store of a newer format is refused by every command, untouched", async () => {
  const store = await openStore({ url: redis.url });
  summaryOf(await importText(store, "follows", "ada,bob\n"));
  const meta = `${store.prefix}:site:{site}:meta`;
  assert.equal(await store.command("HINCRBY", meta, "format", 1), 2);
  const stored = await dumpStore(store);

  await assert.rejects(startServer({ store }), /the store has format 2/);
  for (const words of ["import follows -", "export follows", "check", "check --repair"]) {
    const { code, stdout, stderr } = await runCommand(words.split(" "), { store, input: "a,b\n" });
    assert.deepEqual([code, stdout], [1, ""]);
    assert.match(stderr, /the store has format 2/);
  }
  assert.deepEqual(await dumpStore(store), stored);
});
