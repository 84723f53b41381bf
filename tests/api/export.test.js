import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { eventually, openStore, runCommand, startServer } from "../support/harness.js";
import { assertConsistent, dumpStore, importText, summaryOf } from "../support/stored.js";

const ODD_IDS = ["=1+1", "'=x", "#tag", "a,b;c", "-5", "1.0", "NULL", "9007199254740993", "007"];

let server, backend, ada;
before(async () => {
  server = await startServer();
  backend = await server.backend();
  const call = (method, params) => backend.call(method, params);
  await call("put_user", { user: "ada", username: "Ada", name: '=HYPERLINK("x")', data: { a: 1 } });
  await call("put_user", { user: "bob", name: '\'tis; "Bob", Jr.', surname: "@b", private: true });
  await call("put_user", { user: "cy", name: "Çy 🎉", avatar: "https://example.com/c.png" });
  await call("put_user", { user: "nil", username: "NULL", name: "\\N", surname: "'NULL" });
  await call("put_user", { user: "nil", avatar: null });
  await call("put_user", { user: "ctl", name: "a\x01b" });
  await server.signIn("jo", { claims: { name: "Jo", preferred_username: "jo" } });
  await call("put_user", { user: "jo", surname: "March" });
  for (const user of ["dee", "eve", "gone", ...ODD_IDS]) {
    await call("put_user", { user });
    await call("follow", { as: user, user: "ada" });
  }
  const unused = await call("put_author", { name: "Takes the first id" });
  await call("delete_author", { author: unused.id });
  const book = {
    title: "-1: A Book",
    authors: ["Semi; Colon\\", "+Plus"],
    topics: ["Love, courtly"],
    pages: 12,
    price: "1.50",
    isbn: "0002005883",
    description: ' Two\r\n"lines" ',
  };
  const { authors } = await call("book", { book: (await call("put_book", book)).id });
  await call("put_book", { title: "#1", authors: [], topics: [] });
  await call("put_book", { title: "NULL", authors: [], topics: ["NULL"], description: "\\N" });
  for (const [method, as, user] of [
    ["follow", "ada", authors[0].id],
    ["follow", "ada", "dee"],
    ["follow", "ada", "bob"],
    ["follow", "cy", "bob"],
    ["accept", "bob", "cy"],
    ["block", "ada", "eve"],
    ["block", "cy", "ada"],
    ["mute", "ada", "#tag"],
  ]) {
    await call(method, { as, user });
  }
  await call("notify", { users: ["ada"], data: { text: "hello" } });
  await call("put_user", { user: "eve", suspended: true });
  await call("delete_account", { as: "gone" });
  ada = await server.signIn("ada");
});
after(() => server.stop());

async function exported(store, ...words) {
  const { code, stdout, stderr } = await runCommand(["export", ...words], { store });
  assert.equal(code, 0, stderr);
  return stdout;
}

test("export then import gives the same people, lists and books", async () => {
  const copy = await openStore();
  const files = {};
  for (const kind of ["users", "books", "follows", "blocks", "mutes"]) {
    files[kind] = await exported(server.store, kind);
    assert.deepEqual(Object.keys(summaryOf(await importText(copy, kind, files[kind]))), [
      "imported",
    ]);
    assert.doesNotMatch(files[kind], /(^|,)"?[=+@-]|gone/m, "a formula or a deleted user");
  }
  await assertConsistent(copy);
  assert.equal(await exported(copy, "books"), files.books);

  const people = async (store) => {
    const kept = /^{(?!gone|author|topic).*}:(user|follow|fans|mutual|requests|sent|block|mute)/;
    const keys = Object.entries(await dumpStore(store)).filter(([key]) => kept.test(key));
    const bookkeeping = ["seq", "tied", "stale", "read"];
    const json = JSON.stringify(keys, (name, value) =>
      bookkeeping.includes(name) ? undefined : value,
    );
    return JSON.parse(json.replaceAll(/author:\d+/g, "author"));
  };
  assert.deepEqual(await people(copy), await people(server.store));
  assert.match(files.follows, /^ada,author:2,\d+,false,"Semi; Colon\\"$/m);
  assert.match(await exported(copy, "follows"), /^ada,author:1,\d+,false,"Semi; Colon\\"$/m);
});

test("after export and import, claims still update what they had set", async (t) => {
  const copy = await startServer();
  t.after(() => copy.stop());
  summaryOf(await importText(copy.store, "users", await exported(server.store, "users")));
  const nameOf = async (id) =>
    (await (await copy.signIn(id, { claims: { name: "New" } })).call("user")).name;
  assert.deepEqual([await nameOf("jo"), await nameOf("cy")], ["New", "Çy 🎉"]);
});

test("export user gives what is held on one person, and nothing that is another's", async () => {
  await ada.call("share", {});
  await eventually(async () => {
    const person = JSON.parse(await exported(server.store, "user", "ada"));
    const ids = (list) => person[list].map(({ id }) => id).sort();
    assert.deepEqual([person.id, person.username, person.data], ["ada", "Ada", { a: 1 }]);
    assert.deepEqual(ids("fans"), ["dee", ...ODD_IDS].sort());
    assert.deepEqual(["following", "mutuals", "sent_requests", "blocked", "muted"].map(ids), [
      ["author:2", "dee"],
      ["dee"],
      ["bob"],
      ["eve"],
      ["#tag"],
    ]);
    assert.deepEqual(person.notices[0].data, { text: "hello" });
    assert.deepEqual([person.inbox[0].type, person.inbox[0].id], ["now_mutual", "dee"]);
    assert.equal(person.history.at(-1).fans, ODD_IDS.length + 1);
    assert.equal(person.shares.length, 1);
    assert.doesNotMatch(JSON.stringify(person), /"cy"/);
  });
  for (const [id, cause] of [
    ["gone", /is deleted/],
    ["nobody", /no user nobody/],
  ]) {
    const { code, stdout, stderr } = await runCommand(["export", "user", id], {
      store: server.store,
    });
    assert.deepEqual([code, stdout], [1, ""]);
    assert.match(stderr, cause);
  }
});

test("no export holds a password's hash", async (t) => {
  const own = await startServer({ login: "password" });
  t.after(() => own.stop());
  const { id } = await own.signIn("ada");
  const person = await exported(own.store, "user", id);
  assert.equal(JSON.parse(person).has_password, true);
  assert.doesNotMatch(person + (await exported(own.store, "users")), /argon/);
});
