import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { gzipSync } from "node:zlib";
import { openStore, runCommand, startServer, temporaryFolder } from "../support/harness.js";
import { startRedis } from "../support/redis.js";
import {
  assertConsistent,
  dumpStore,
  exportLines,
  importText,
  summaryOf,
} from "../support/stored.js";

const T = 1_600_000_000_000;

let server, backend;
before(async () => {
  server = await startServer();
  backend = await server.backend();
});
after(() => server.stop());

const listed = async (method, params) =>
  (await backend.call(method, params)).items.map(({ user, at }) => [user.id, at]);

/** The dry run must write nothing, and say what the real one then says. */
async function importAfterDryRun(store, kind, text, ...flags) {
  // A server that is running changes other keys by itself.
  const skip = /^slot:|^site:(?!{site}:directory)|:history$|:user$/;
  const untouched = await dumpStore(store, skip);
  const dry = await importText(store, kind, text, "--dry-run", ...flags);
  assert.deepEqual(await dumpStore(store, skip), untouched);
  const real = await importText(store, kind, text, ...flags);
  assert.equal(dry.stdout, `dry run, nothing changed. ${real.stdout}`);
  assert.equal(dry.stderr, real.stderr);
  return real;
}

test("a file with a BOM, CRLF, quotes and extra columns makes no user of its header", async () => {
  const store = await openStore();
  const file = join(temporaryFolder(), "follows.csv");
  const text = `\uFEFFid;Followee;"Follower";created_at\r\n1;"bob";ada;2020-09-13T12:26:40Z\r\n`;
  writeFileSync(file, text);
  const dry = await runCommand(["import", "follows", file, "--dry-run"], { store });
  assert.deepEqual([summaryOf(dry), await dumpStore(store)], [{ imported: 1, users: 2 }, {}]);
  summaryOf(await runCommand(["import", "follows", file], { store }));
  assert.deepEqual(await exportLines(store, "follows"), [`ada,bob,${T},false,`]);
  const ids = (await exportLines(store, "users")).map((line) => line.split(",")[0]);
  assert.deepEqual(ids, ["ada", "bob"]);
});

test("a file that is compressed, ambiguous or broken far down changes nothing", async () => {
  const store = await openStore();
  const many = Array.from({ length: 5000 }, (_, n) => `${n},star,${T}\n`).join("");
  for (const [text, cause] of [
    ["", /is empty/],
    [gzipSync("1,2\n"), /gzip/],
    ["user_id,friend_id\n1,2\n", /ambiguous.*--columns/],
    [`from,to,time,status\n${many}a,b,${T},pending\n`, /line 5002 .*"status".*--columns/],
    [`${many}a,b,01/02/2024\n`, /line 5001: the date "01\/02\/2024" is ambiguous/],
  ]) {
    const { code, stderr } = await importText(store, "follows", text);
    assert.equal(code, 1);
    assert.match(stderr, cause);
  }
  const missing = await runCommand(["import", "follows", "no-such.csv"], { store });
  assert.match(missing.stderr, /no-such.csv: No such file/);
  assert.equal((await runCommand(["import", "follows"], { store })).code, 2);
  assert.deepEqual(await dumpStore(store), {});
});

test("an import keeps times, alerts nobody, and leaves an existing follow alone", async () => {
  const [ada, bob] = await Promise.all([server.signIn("ada"), server.signIn("bob")]);
  await ada.call("follow", { user: "bob" });
  await bob.next("new_fan");
  const [[, followedAt]] = await listed("fans", { user: "bob" });
  await bob.call("watch", { users: ["bob"] });

  const text = `ada,bob,${T}\nbob,ada,${T / 1000}\n9007199254740992,bob,${T}\n9007199254740993,bob,${T}\n`;
  const first = await importText(server.store, "follows", text);
  assert.deepEqual(summaryOf(first), { imported: 3, present: 1, users: 2 });
  assert.deepEqual(summaryOf(await importText(server.store, "follows", text)), { present: 4 });

  await bob.next("counts", ({ fans, mutuals }) => fans === 3 && mutuals === 1);
  assert.deepEqual(await listed("fans", { user: "bob" }), [
    ["ada", followedAt],
    ["9007199254740993", T],
    ["9007199254740992", T],
  ]);
  assert.deepEqual(await listed("fans", { user: "ada" }), [["bob", T]]);
  assert.equal((await ada.call("inbox")).total, 0);
  assert.equal((await bob.call("inbox")).total, 1);
});

test("rejected rows have a line and a reason, and nothing deleted or blocked returns", async () => {
  const [, cy, dee] = await Promise.all(["bea", "cy", "dee"].map((id) => server.signIn(id)));
  await cy.call("block", { user: "bea" });
  await dee.call("delete_account");
  const rows = ["bea,cy", "cy,bea", "new1,dee", "new2,new2", "a b,cy", "new3,author:9", "new4,cy"];
  const text = `follower,followed\n${rows.join("\n")}\nnew4,cy\n`;
  const result = await importAfterDryRun(server.store, "follows", text);
  assert.deepEqual(summaryOf(result), { imported: 1, present: 1, rejected: 6, users: 1 });
  const reasons = [
    /^line 2: there is a block/,
    /^line 3: there is a block/,
    /^line 4: dee is deleted/,
    /^line 5: new2 is on both sides/,
    /^line 6: follower "a b" is not an id/,
    /^line 7: author:9 is not in the library/,
  ];
  reasons.forEach((reason, at) => assert.match(result.stderr.split("\n")[at], reason));
  for (const user of ["dee", "new1", "new2", "new3"]) {
    await assert.rejects(backend.call("user", { user }), { reason: "unknown_user" });
  }
});

test("imported blocks cut follows, and imported mutes silence", async () => {
  const [eve, fay, gus] = await Promise.all(["eve", "fay", "gus"].map((id) => server.signIn(id)));
  await fay.call("follow", { user: "eve" });
  const blocks = `blocked_id,user_id,time\nfay,eve,${T}\nfay,eve,${T}\n`;
  const blocked = await importAfterDryRun(server.store, "blocks", blocks);
  assert.deepEqual(summaryOf(blocked), { imported: 1, present: 1 });
  summaryOf(await importAfterDryRun(server.store, "mutes", "eve gus\n"));
  await gus.call("follow", { user: "eve" });
  assert.deepEqual(await listed("blocked", { as: "eve" }), [["fay", T]]);
  assert.deepEqual(
    (await listed("fans", { user: "eve" })).map(([id]) => id),
    ["gus"],
  );
  assert.equal((await eve.call("inbox")).total, 0);
});

test("users are created and updated, and an empty cell changes nothing", async () => {
  const store = await openStore();
  const text = [
    "User ID,Login,First name,Last name,is_private,data,joined",
    `1,Ada,Ada,Lovelace,TRUE,"{ ""level"": 3 }",${T}`,
    `2,ada,Other,,no,,${T}`,
    "1,,Augusta,,,,",
    "3,bob,Bob,,maybe,,",
    "4,cy,Cy,,,{oops,",
    "5,dee,Dee, Jr.,Smith,no,,2020-01-01",
    "author:1,eve,,,,,",
  ].join("\n");
  const dry = await importText(store, "users", text, "--dry-run");
  assert.deepEqual(await dumpStore(store), {});
  const real = await importText(store, "users", text);
  assert.deepEqual(summaryOf(real), { imported: 2, updated: 1, rejected: 4 });
  assert.deepEqual([summaryOf(dry), dry.stderr], [summaryOf(real), real.stderr]);
  assert.match(real.stderr, /line 3: the username ada is taken/);
  assert.match(real.stderr, /line 7: has 8 columns/);
  assert.deepEqual(await exportLines(store, "users"), [
    `1,Ada,Augusta,Lovelace,,"{""level"":3}",true,false,${T},username name surname data`,
    `2,,Other,,,,false,false,${T},name`,
  ]);
  await assertConsistent(store);
});

test("a database's NULL is an empty cell in every column", async () => {
  for (const none of ["NULL", "\\N"]) {
    const store = await openStore();
    const nones = (count) => `,${none}`.repeat(count);
    for (const [kind, text, line] of [
      [
        "users",
        `id,created,username,name,surname,avatar,data,private\nada,${T}${nones(6)}`,
        `ada,,,,,,false,false,${T},none`,
      ],
      ["books", `title,authors,topics,pages,price,isbn,description\nEmma${nones(6)}`, "Emma,,,,,,"],
      ["follows", `from,to,time,pending\nada,bob,${T}${nones(1)}`, `ada,bob,${T},false,`],
    ]) {
      assert.equal(summaryOf(await importText(store, kind, text)).imported, 1);
      assert.deepEqual(await exportLines(store, kind), [line]);
    }
  }
});

test("what an import leaves out by choice, it names", async () => {
  const store = await openStore();
  const run = (kind, text, columns) => importText(store, kind, text, "--columns", columns);
  const follows = await run("follows", "from,to,status\n1,2,pending\n", "follower,followed,-");
  assert.equal(summaryOf(follows).imported, 1);
  assert.match(follows.stderr, /line 2 has "pending" .* --columns skips/);
  const books = await run("books", "# 1 Fan,Ada\nEmma,Jane\n", "title,authors");
  assert.match(books.stderr, /lines such as 1 are taken as comments/);
});

test("a value that a file does not pin leaves a pinned one alone", async () => {
  await backend.call("put_user", { user: "pia", name: "Put" });
  await server.signIn("pia", { claims: { picture: "https://example.com/1.png" } });
  const text = "id,name,surname,pinned_fields\npia,Claimed,Lee,surname avatar\npat,,,shoe\n";
  const result = await importText(server.store, "users", text);
  assert.deepEqual(summaryOf(result), { updated: 1, rejected: 1 });
  assert.match(result.stderr, /line 3: pinned_fields/);
  const lines = await exportLines(server.store, "users");
  assert.match(
    lines.find((line) => line.startsWith("pia,")),
    /^pia,,Put,Lee,https.*,name surname$/,
  );
});

test("password accounts need the flag, and the id counter stays clear", async (t) => {
  const own = await startServer({ login: "password" });
  t.after(() => own.stop());
  const ada = await own.signIn("ada");
  const text = `${ada.id},5000000\n`;
  const refused = await importText(own.store, "follows", text);
  assert.equal(refused.code, 1);
  assert.match(refused.stderr, /line 1: .* password.*--touch-password-accounts/);
  assert.equal((await importText(own.store, "users", `id,name\n${ada.id},Eve\n`)).code, 1);
  assert.equal((await ada.call("user")).following, 0);

  summaryOf(await importText(own.store, "follows", text, "--touch-password-accounts"));
  assert.equal((await ada.call("user")).following, 1);
  assert.ok(Number((await own.signIn("bob")).id) > 5_000_000);
});

test("books without an ISBN, or with two, stay apart, and ISBNs stay as written", async () => {
  const store = await openStore();
  const text = [
    "Title;Author;Categories;num_pages;Price;ISBN",
    'Emma;Jane Austen;"Fiction;Love, courtly";474.0;12,50;0141439580',
    'Emma;JANE AUSTEN;fiction;;;"=""080442957X"""',
    "Poems;Ada;;1.024;1.250,9;",
    "Poems;Bob;;;;",
    "Poems;bob;;;;",
    "Rounded;;;;;9.78E+12",
    ";Nobody;;;;",
    "Dear;;;;1,234;",
    "Total;;;1498;1263,40;",
  ].join("\r\n");
  const first = await importAfterDryRun(store, "books", text);
  assert.deepEqual(summaryOf(first), { imported: 4, present: 1, rejected: 4 });
  assert.deepEqual(summaryOf(await importText(store, "books", text)), { present: 5, rejected: 4 });
  assert.deepEqual(await exportLines(store, "books"), [
    'Emma,Jane Austen,"Fiction;Love, courtly",474,12.50,0141439580,',
    "Emma,Jane Austen,Fiction,,,080442957X,",
    "Poems,Ada,,1024,1250.9,,",
    "Poems,Bob,,,,,",
  ]);
});

test("import redis reads sorted sets in seconds or milliseconds, and only reads", async (t) => {
  const args = ["--maxmemory", "100mb", "--maxmemory-policy", "allkeys-lru"];
  const source = await startRedis({ args, password: "old secret" });
  t.after(() => source.stop());
  const many = Array.from({ length: 300 }, (_, n) => [T + n, `star${n}`]);
  await source.command("ZADD", "gz[1]:ada:follow", T / 1000, "bob", 0.5 + T / 1000, "cy");
  await source.command("ZADD", "gz[1]:{bob}:follow", ...many.flat());
  await source.command("ZADD", "gz[1]:cy:follow", T, "cy", "inf", "ada");
  await source.command("ZADD", "gz[1]:ada:fans", T, "eve");
  await source.command("SADD", "gz[1]:dee:follow", "ada");
  const writes = await source.info("rdb_changes_since_last_save");

  const store = await openStore();
  const env = { FANWIRE_SOURCE_REDIS: source.url };
  const run = (key) => runCommand(["import", "redis", "--follow-key", key], { store, env });
  const result = await run("gz[1]:{id}:follow");
  assert.deepEqual(summaryOf(result), { imported: 302, rejected: 3, users: 303 });
  assert.match(result.stderr, /gz\[1\]:dee:follow: is a set/);
  assert.deepEqual((await exportLines(store, "follows")).slice(0, 3), [
    `ada,bob,${T},false,`,
    `ada,cy,${T + 500},false,`,
    `bob,star0,${T},false,`,
  ]);
  assert.equal(await source.info("rdb_changes_since_last_save"), writes);
  assert.match((await run("other:{id}")).stderr, /no key matches/);
  assert.equal((await run("gz:follow")).code, 2);
});
