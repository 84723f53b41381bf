// Public data sets, which are not part of the project. Each test skips where its file is absent.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, openStore, runCommand, startServer } from "../support/harness.js";
import { assertConsistent, dumpStore, exportLines, summaryOf } from "../support/stored.js";

function testWith(name, body) {
  const file = join(ROOT, "../shared/data", name);
  test(`${name} imports to its known answers`, { skip: !existsSync(file) }, async (t) => {
    const store = await openStore();
    const run = (kind, ...flags) => runCommand(["import", kind, file, ...flags], { store });
    const server = await startServer({ store });
    t.after(() => server.stop());
    await body({ store, run, backend: await server.backend() });
    await assertConsistent(store);
  });
}

async function mutualPairs(store) {
  const sets = Object.values(await dumpStore(store, /(?<!:mutual)$/));
  return sets.reduce((sum, { value }) => sum + Object.keys(value).length, 0) / 2;
}

testWith("email-Eu-core.txt", async ({ store, run, backend }) => {
  assert.deepEqual(summaryOf(await run("follows")), { imported: 24929, rejected: 642, users: 986 });
  assert.equal(await mutualPairs(store), 8865);
  const { fans, following } = await backend.call("user", { user: "160" });
  assert.deepEqual([fans, following], [211, 333]);
});

testWith("soc-sign-bitcoinalpha.csv", async ({ store, run, backend }) => {
  assert.match((await run("follows")).stderr, /ambiguous/);
  const { imported } = summaryOf(await run("follows", "--columns", "follower,followed,-,time"));
  assert.equal(imported, 24186);
  assert.equal((await exportLines(store, "follows")).length, 24186);
  assert.equal(await mutualPairs(store), 10062);
  assert.equal((await backend.call("user", { user: "1" })).fans, 398);
  const times = (await backend.call("fans", { user: "7564", limit: 200 })).items.map(
    ({ at }) => at,
  );
  assert.equal(Math.max(...times.map((time) => times.filter((at) => at === time).length)), 19);
});

testWith("books-1000.csv", async ({ run, backend }) => {
  assert.deepEqual(summaryOf(await run("books")), { imported: 1000 });
  assert.deepEqual(summaryOf(await run("books")), { present: 1000 });
  assert.equal((await backend.call("authors")).total, 679);
  assert.equal((await backend.call("topics")).total, 204);
  const booksOf = async (list, name) =>
    (await backend.call(list, { q: name })).items.find((item) => item.name === name).books;
  assert.equal(await booksOf("authors", "Agatha Christie"), 24);
  assert.equal(await booksOf("topics", "Fiction"), 363);
});
