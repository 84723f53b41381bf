// The email network of a European institute (SNAP: Leskovec, Kleinberg and Faloutsos), with each
// email as a follow. It is not part of the project, so this is skipped where the file is absent.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { countsOf, listIds } from "../support/graph.js";
import { ROOT } from "../support/harness.js";
import { useScene } from "../support/scene.js";

const FILE = join(ROOT, "../shared/data/email-Eu-core.txt");
const SOCKETS = 40;

function readTargetsBySender() {
  const targets = new Map();
  for (const [, from, to] of readFileSync(FILE, "utf8").matchAll(/^(\d+)\s+(\d+)/gm)) {
    targets.set(to, targets.get(to) ?? []);
    targets.set(from, [...(targets.get(from) ?? []), to]);
  }
  return targets;
}

describe("a real graph", { skip: !existsSync(FILE) && "email-Eu-core.txt is absent" }, () => {
  const scene = useScene();

  async function replay(senders, tally) {
    for (const [id, targets] of senders) {
      const client = await scene.server.signIn(id);
      const calls = targets.map((user) => client.call("follow", { user }));
      for (const { value, reason } of await Promise.allSettled(calls)) {
        const outcome = reason?.reason ?? (value.changed ? "changed" : "unchanged");
        tally[outcome] = (tally[outcome] ?? 0) + 1;
      }
      client.close();
    }
  }

  it("replayed through sockets gives its known counts", async () => {
    const targets = readTargetsBySender();
    const ids = [...targets.keys()];
    await Promise.all(ids.map((user) => scene.backend.call("put_user", { user })));
    const tally = {};
    const senders = targets.entries();
    await Promise.all(Array.from({ length: SOCKETS }, () => replay(senders, tally)));
    assert.deepEqual(tally, { changed: 24_929, self_target: 642 });

    const counts = await Promise.all(ids.map((id) => countsOf(scene.backend, id)));
    const sum = (column) => counts.reduce((total, row) => total + row[column], 0);
    assert.deepEqual([0, 1, 2].map(sum), [24_929, 24_929, 2 * 8865]);
    assert.equal((await listIds(scene.backend, "fans", { user: "160" })).length, 211);
    const following = await listIds(scene.backend, "following", { user: "160" });
    assert.equal(following.length, 333);
    assert.deepEqual(new Set([...following, "160"]), new Set([...targets.get("160"), "160"]));
  });
});
