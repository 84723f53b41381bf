import assert from "node:assert/strict";
import { test } from "node:test";
import { openStore, runCommand, startServer } from "../support/harness.js";
import {
  assertConsistent,
  dumpStore,
  exportLines,
  importText,
  summaryOf,
} from "../support/stored.js";

const T = 1_600_000_000_000;
const SITE = "site:{site}:";
const LIBRARY = "library:{library}:";
const BOOKKEEPING = /^slot:|:history$/;

/** Runs commands whose key lacks the prefix. */
async function damage(store, commands) {
  for (const [name, key, ...rest] of commands) {
    await store.command(name, `${store.prefix}:${key}`, ...rest);
  }
}

/** Does all the damage, which must not overlap, and has `check` find and then mend each part. */
async function assertFoundAndMended(store, cases) {
  await assertConsistent(store);
  await damage(
    store,
    cases.flatMap(([, ...commands]) => commands),
  );
  const damaged = await dumpStore(store);
  const found = await runCommand(["check"], { store });
  assert.equal(found.code, 1, found.stdout + found.stderr);
  for (const [sentence] of cases) {
    assert.ok(found.stdout.includes(sentence), `"${sentence}" is not in:\n${found.stdout}`);
  }
  assert.deepEqual(await dumpStore(store), damaged, "check wrote something");

  const mended = await runCommand(["check", "--repair"], { store });
  assert.equal(mended.code, 0, mended.stdout + mended.stderr);
  await assertConsistent(store);
}

const rows = (header, pairs) => `${header}\n${pairs.map((pair) => `${pair},${T}`).join("\n")}\n`;

test("an empty store is consistent, and stays empty", async () => {
  const store = await openStore();
  await assertConsistent(store);
  assert.deepEqual(await dumpStore(store), {});
});

test("each kind of damage to a pair is found and mended", async () => {
  const store = await openStore();
  const oneWay = [1, 2, 3, 4, 5].map((n) => `a${n},b${n}`);
  const mutual = [6, 7].flatMap((n) => [`a${n},b${n}`, `b${n},a${n}`]);
  const requests = ["a8,b8", "a9,b9", "a10,b10"].map((pair) => `${pair},true`);
  const follows = [...[...oneWay, ...mutual].map((pair) => `${pair},false`), ...requests];
  const blocks = ["a11,b11", "a12,b12", "a13,b13", "a14,b14"];
  summaryOf(await importText(store, "follows", rows("follower,followed,requested,time", follows)));
  summaryOf(await importText(store, "blocks", rows("blocker,blocked,time", blocks)));
  summaryOf(await importText(store, "mutes", rows("muter,muted,time", ["a15,b15", "a16,b16"])));
  const exportAll = () =>
    Promise.all(["follows", "blocks", "mutes"].map((kind) => exportLines(store, kind)));
  const before = await exportAll();

  await assertFoundAndMended(store, [
    ["b1 has a1 in `fans`, but a1 lacks b1 in `follow`", ["ZREM", "{a1}:follow", "b1"]],
    ["b2 has a2 in `follow`, but a2 lacks b2 in `fans`", ["ZADD", "{b2}:follow", T, "a2"]],
    ["a3 has b3 in `follow`, but b3 has another time", ["ZADD", "{a3}:follow", T + 1, "b3"]],
    ["a4 has b4 in `mutual` but not in both", ["ZADD", "{a4}:mutual", T, "b4"]],
    [
      "b5 has a5 in `fans` and still in `requests`",
      ["ZADD", "{b5}:requests", T, "a5"],
      ["ZADD", "{a5}:sent", T, "b5"],
      ...["a5", "b5"].map((id) => ["HSET", `{${id}}:user`, "tied", 1]),
      ["HSET", "{a5}:ties", "b5", "0 0 0"],
      ["HSET", "{b5}:ties", "a5", "0 0 0"],
    ],
    ["a6 has b6 in `fans` and `follow`, but not in `mutual`", ["DEL", "{a6}:mutual"]],
    ["b7 has a7 in `mutual` with a time other", ["ZADD", "{b7}:mutual", T + 5, "a7"]],
    ["a8 lacks b8 in `sent`", ["DEL", "{a8}:sent"]],
    ["a9 has b9 in `sent`, but b9 has another time", ["ZADD", "{a9}:sent", T + 1, "b9"]],
    ["b10 lacks a10 in `ties`", ["DEL", "{b10}:ties"]],
    ["b11 lacks a11 in `blockers`", ["DEL", "{b11}:blockers"]],
    ["a12 has b12 in `muters`, but b12 lacks", ["SADD", "{a12}:muters", "b12"]],
    [
      "a13 has b13 in `fans` across a block",
      ["ZADD", "{a13}:fans", T, "b13"],
      ["ZADD", "{b13}:follow", T, "a13"],
    ],
    ["a14 has b14 in `blocked` but not in `ties`", ["DEL", "{a14}:ties"], ["DEL", "{b14}:ties"]],
    ["b15 lacks a15 in `muters`", ["DEL", "{b15}:muters"]],
    ["a16 has b16 in `ties` but lacks the flag `tied`", ["HDEL", "{a16}:user", "tied"]],
    ["b1 has nobody in `fans`, but nobody does not exist", ["ZADD", "{b1}:fans", T, "nobody"]],
  ]);
  assert.deepEqual(await exportAll(), before);
});

test("what a deleted account leaves behind is found and removed", async () => {
  const store = await openStore();
  summaryOf(await importText(store, "follows", "ada,bob\n"));
  const gone = (id) => ["HSET", `{${id}}:user`, "state", "gone"];
  await assertFoundAndMended(store, [
    ["ada has g1 in `follow`, but g1 is deleted", gone("g1"), ["ZADD", "{ada}:follow", T, "g1"]],
    [
      "bob has g2 in `inbox`, but g2 is deleted",
      gone("g2"),
      ["RPUSH", "{bob}:inbox", `${T}000 f ${T} g2 1`],
    ],
    ["g3 is deleted, but has ada in `fans`", gone("g3"), ["ZADD", "{g3}:fans", T, "ada"]],
    ["g4 is deleted, but still has data in `tokens`", gone("g4"), ["ZADD", "{g4}:tokens", T, "x"]],
    ["g5 is deleted, but still has data in `user`", gone("g5"), ["HSET", "{g5}:user", "name", "G"]],
    ["g6 is in `directory`", gone("g6"), ["ZADD", `${SITE}directory`, T, "g6"]],
  ]);
  const traces = Object.entries(await dumpStore(store, BOOKKEEPING)).filter((entry) =>
    /\bg\d\b/.test(JSON.stringify(entry)),
  );
  const tombstone = { type: "hash", value: { state: "gone" } };
  assert.deepEqual(
    traces,
    [1, 2, 3, 4, 5, 6].map((n) => [`{g${n}}:user`, tombstone]),
  );
});

test("each index of people is verified, and rebuilt as it was", async () => {
  const store = await openStore();
  const people = ["1,Ada", "2,bob", "3,cy", "4,dee", "5,eve", "90,fay"];
  summaryOf(await importText(store, "users", rows("id,username,created", people)));
  summaryOf(await importText(store, "follows", "1,2\n1,3\n1,4\n1,5\n"));
  const before = await dumpStore(store, BOOKKEEPING);

  await assertFoundAndMended(store, [
    ["1 is missing from `directory`", ["ZREM", `${SITE}directory`, "1"]],
    ["2 has another time in `directory`", ["ZADD", `${SITE}directory`, 5, "2"]],
    ["3 has the username cy, but", ["ZREM", `${SITE}usernames`, "cy\t3"]],
    ["gives zed to 4, who does not have it", ["ZADD", `${SITE}usernames`, 0, "zed\t4"]],
    ["gives eve to 10, who does not have it", ["ZADD", `${SITE}usernames`, 0, "eve\t10"]],
    ["the id counter is behind 90", ["HSET", `${SITE}ids`, "last", 10]],
    ["2 has 0 in `top`, and should have 1", ["ZREM", `${SITE}top`, "2"]],
    ["3 has 9 in `top`, and should have 1", ["ZADD", `${SITE}top`, 9, "3"]],
    ["nobody has 3 in `top`", ["ZADD", `${SITE}top`, 3, "nobody"]],
    ["4 has 1 fans, but its history ends at 0", ["DEL", "{4}:history"]],
    ["5 is marked `stale`", ["HSET", "{5}:user", "stale", 1]],
  ]);
  assert.deepEqual(await dumpStore(store, BOOKKEEPING), before);
});

test("each index of the catalog is verified, and rebuilt as it was", async () => {
  const store = await openStore();
  const books = [1, 2, 3, 4, 5, 6].map((n) => `Book ${n},Author ${n},Topic ${n}`);
  summaryOf(await importText(store, "books", `title,authors,topics\n${books.join("\n")}\n`));
  summaryOf(await importText(store, "follows", "ada,topic:5\n"));
  const skip = /^slot:|:user$|:history$/;
  const before = await dumpStore(store, skip);
  const inLibrary = (name, key, ...rest) => [name, LIBRARY + key, ...rest];

  await assertFoundAndMended(store, [
    ["book 1 is not in its place", inLibrary("ZREM", "books", 1)],
    ["lists book 50, which does not exist", inLibrary("ZADD", "books", 50, 50)],
    ["book 2 is filed under author:2, which does not list it", inLibrary("DEL", "author:2:books")],
    ["topic:1 lists book 3, which is not filed", inLibrary("ZADD", "topic:1:books", 3, 3)],
    ["topic:70, but the topic does not exist", inLibrary("ZADD", "book:4:topics", 9, "topic:70")],
    [
      "book 60 is filed under topic:2, but the book does not exist",
      inLibrary("ZADD", "book:60:topics", 1, "topic:2"),
      inLibrary("ZADD", "topic:2:books", 60, 60),
    ],
    ["book 5 is missing from `book_keys`", inLibrary("HDEL", "book:5", "key")],
    ["`book_keys` holds abc 3", inLibrary("ZADD", "book_keys", 0, "abc 3")],
    ["the counter of books is behind 6", inLibrary("HSET", "ids", "book", 5)],
    ["the counter of topics is behind 6", inLibrary("HSET", "ids", "topic", 5)],
    ["author:1 is not in its place", inLibrary("ZREM", "authors", "author:1")],
    ["author:3 cannot be found by its name", inLibrary("HDEL", "author_ids", "author 3")],
    ["author:4 cannot be found by its name", inLibrary("ZREM", "author_index", "author 4")],
    ["author:5 cannot be found by its name", inLibrary("HDEL", "folded", "author:5")],
    ['topics holds "stray"', inLibrary("ZADD", "topic_index", 0, "stray")],
    ["topic:4 has one name in the catalog", ["HSET", "{topic:4}:user", "name", "Other"]],
    ["topic:5 is in the catalog, but has no account", ["DEL", "{topic:5}:user"]],
  ]);
  assert.deepEqual(await dumpStore(store, skip), before);
});

test("an author that the catalog lacks is deleted, with its fans", async () => {
  const store = await openStore();
  summaryOf(await importText(store, "books", "title,authors\nEmma,Jane Austen\n"));
  summaryOf(await importText(store, "follows", "ada,author:1\n"));
  await assertFoundAndMended(store, [
    ["author:1 has an account, but is not in the catalog", ["DEL", `${LIBRARY}names`]],
  ]);
  assert.deepEqual(await exportLines(store, "follows"), []);
  assert.deepEqual(await exportLines(store, "books"), ["Emma,,,,,,"]);
});

test("damage that nothing mends still fails with --repair", async () => {
  const store = await openStore();
  summaryOf(await importText(store, "follows", "ada,bob\n"));
  await damage(store, [["ZADD", "{ada}:follow", T, "not\nan id"]]);
  const { code, stdout } = await runCommand(["check", "--repair"], { store });
  assert.equal(code, 1);
  assert.match(stdout, /holds "not an id", which is not an id/);
});

test("changes in flight raise no alarm", async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const backend = await server.backend();
  const ids = ["u0", "u1", "u2", "u3"];
  await Promise.all(ids.map((user) => backend.call("put_user", { user, private: user === "u0" })));
  const methods = ["follow", "accept", "mute", "block", "unblock", "unmute", "follow", "unfollow"];
  let isChecking = true;
  const churn = async (as) => {
    const client = await server.backend();
    for (let turn = 0; isChecking; turn++) {
      const others = ids.filter((id) => id !== as);
      const user = others[Math.floor(turn / methods.length) % others.length];
      await client.call(methods[turn % methods.length], { as, user }).catch((error) => {
        assert.equal(error.reason, "blocked");
      });
      await client.call("put_user", { user: as, username: `${as}-${turn % 2}` });
    }
  };
  const comeAndGo = async () => {
    for (let turn = 0; isChecking; turn++) {
      const user = `guest${turn}`;
      await backend.call("put_user", { user, username: user });
      await backend.call("follow", { as: user, user: "u1" });
      const { id } = await backend.call("put_book", { title: user, topics: [user] });
      const { topics } = await backend.call("book", { book: id });
      await backend.call("delete_topic", { topic: topics[0].id });
      await backend.call("delete_account", { as: user });
    }
  };
  const checks = async () => {
    for (let run = 0; run < 4; run++) {
      await assertConsistent(server.store);
    }
  };
  await Promise.all([...ids.map(churn), comeAndGo(), checks().finally(() => (isChecking = false))]);
});
