// A follow of which a dead server wrote one half. Only Cluster can come to this, so it is staged.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openStore, runCommand, startServer } from "../support/harness.js";
import { assertConsistent, dumpStore, importText, summaryOf } from "../support/stored.js";

// One Redis keeps its journal in slot 0, whose tag is 3560.
async function storeWithHalfAFollow() {
  const store = await openStore();
  summaryOf(await importText(store, "follows", "ada,bob\n"));
  await store.command("DEL", `${store.prefix}:{ada}:follow`);
  await store.command(
    "ZADD",
    `${store.prefix}:slot:{3560}:pending`,
    Date.now() * 1000,
    "pair bob ada",
  );
  return store;
}

test("check waits for the journal, then reports work that nobody does, and leaves it", async () => {
  const store = await storeWithHalfAFollow();
  const before = await dumpStore(store);
  const { code, stdout } = await runCommand(["check"], { store });
  assert.equal(code, 1);
  assert.match(stdout, /ada lacks bob in `follow` \(work that no server has finished\)/);
  assert.deepEqual(await dumpStore(store), before);
  assert.equal((await runCommand(["check", "--repair"], { store })).code, 0);
  await assertConsistent(store);
});

test("work that a server finishes meanwhile is no fault", async () => {
  const store = await storeWithHalfAFollow();
  const checked = assertConsistent(store);
  const server = await startServer({ store });
  await checked.finally(() => server.stop());
});
