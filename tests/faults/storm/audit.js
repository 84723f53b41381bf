// After each fault, with the crowd at rest: reads the store back and holds it against the ledger.
// It only reads, so whatever was mended was mended by the servers alone.
import assert from "node:assert/strict";
import { listIds } from "../../support/graph.js";
import { eventually, runCommand, waitFor } from "../../support/harness.js";

export const RECOVERY_MS = 15_000;

export async function assertCheckIsClean(store) {
  const { code, stdout, stderr } = await runCommand(["check"], { store });
  assert.equal(code, 0, `fanwire check found faults:\n${stdout}${stderr}`);
}

/** The facts among members. Throws while the two sides of any edge disagree. */
async function readFacts(crowd, ids) {
  const facts = { following: new Set(), fans: new Set(), blocked: new Set() };
  const read = async ({ id, client }, list) => {
    for (const other of await listIds(client, list)) {
      assert.ok(!crowd.deleted.has(other), `${list} of ${id} holds the deleted ${other}`);
      const [a, b] = list === "fans" ? [other, id] : [id, other];
      if (ids.has(other)) {
        facts[list].add(`${list === "blocked" ? "block" : "follow"} ${a} ${b}`);
      }
    }
  };
  const lists = Object.keys(facts);
  await Promise.all(crowd.members.flatMap((member) => lists.map((list) => read(member, list))));
  const oneSided = [...facts.following, ...facts.fans].filter(
    (fact) => facts.following.has(fact) !== facts.fans.has(fact),
  );
  assert.equal(oneSided.length, 0, `only one side knows of: ${oneSided.join(", ")}`);
  return new Set([...facts.fans, ...facts.blocked]);
}

async function storedSince(client, seq) {
  const seqs = [];
  let cursor;
  do {
    const page = await client.call("inbox", { limit: 100, cursor });
    seqs.push(...page.items.map((item) => item.seq));
    cursor = page.next;
  } while (cursor !== null && seqs.at(-1) > seq);
  return seqs.filter((stored) => stored > seq);
}

async function auditEvents(member) {
  const stored = await storedSince(member.client, member.auditedSeq);
  await eventually(() => {
    member.takeEvents();
    const missed = stored.filter((seq) => seq > member.gapSeq && !member.received.has(seq));
    assert.equal(missed.length, 0, `${member.id} never got the stored events ${missed}`);
  }, RECOVERY_MS);
  if (member.isEstablished && member.gapSeq <= member.auditedSeq) {
    const lost = [...member.owed].filter((marker) => !member.markers.has(marker));
    assert.equal(lost.length, 0, `${member.id} never got the acknowledged notices ${lost}`);
  }
  member.auditedSeq = member.lastSeq;
  [member.received, member.markers, member.owed].forEach((set) => set.clear());
}

async function auditDeletions(crowd) {
  for (const user of crowd.deleted) {
    const { status } = await crowd.serverFor(0).api("user", { user });
    assert.equal(status, 404, `the deleted account ${user} is back`);
  }
  crowd.deleted.clear();
}

/** A failover may have undone a new account under its open socket; signing in makes it again. */
function gather(crowd) {
  const arrive = (member, place) => {
    if (!member.isEstablished) {
      member.leave();
    }
    return waitFor(() => member.connect(crowd.serverFor(place)), `${member.id} to sign in`);
  };
  return Promise.all(crowd.members.map(arrive));
}

export async function audit(crowd, store) {
  await gather(crowd);
  const ids = new Set(crowd.members.map(({ id }) => id));
  const patience = { timeout: RECOVERY_MS, interval: 250 };
  const isConsistent = async () => {
    await readFacts(crowd, ids);
    await assertCheckIsClean(store);
    return true;
  };
  await waitFor(isConsistent, { what: "the store to be consistent", ...patience });
  crowd.ledger.settle(await readFacts(crowd, ids), ids);
  await auditDeletions(crowd);
  await Promise.all(crowd.members.map(auditEvents));
  crowd.members.forEach((member) => (member.isEstablished = true));
  assert.deepEqual(crowd.ledger.problems.splice(0).slice(0, 10), []);
}
