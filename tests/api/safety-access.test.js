// Who may read what about an account: every kind of caller against every method that reads.
import assert from "node:assert/strict";
import { before, describe, it } from "node:test";
import { follow, setPrivate } from "../support/graph.js";
import { useScene } from "../support/scene.js";

/** What each caller gets from the lists of a public and of a private account. */
const LIST_ACCESS = {
  itself: ["ok", "ok"],
  fan: ["ok", "ok"],
  backend: ["ok", "ok"],
  stranger: ["ok", "private"],
  followed: ["ok", "private"],
  removed: ["ok", "private"],
  requester: ["ok", "private"],
  muted: ["ok", "ok"],
  blocked: ["blocked", "blocked"],
  nobody: ["not_signed_in", "not_signed_in"],
};

const GUARDED = {
  fans: (user) => ["fans", { user }],
  following: (user) => ["following", { user }],
  mutuals: (user) => ["mutuals", { user }],
  relation: (user, other) => ["relation", { user, users: [other] }],
  "common, as user": (user, other) => ["common", { user, with: other }],
  "common, as with": (user, other) => ["common", { user: other, with: user }],
};

const OPEN = {
  user: (user) => ["user", { user }],
  counts: (user) => ["counts", { users: [user] }],
  watch: (user) => ["watch", { users: [user] }],
};

async function outcomeOf(client, [method, params]) {
  const [{ reason: error }] = await Promise.allSettled([client.call(method, params)]);
  return error?.reason ?? "ok";
}

for (const [column, kind] of ["public", "private"].entries()) {
  describe(`reading about a ${kind} account`, () => {
    const scene = useScene();
    const callers = {};
    let subject, other;

    before(async () => {
      for (const name of Object.keys(LIST_ACCESS)) {
        [callers[name]] = await scene.people(1);
      }
      Object.assign(callers, { backend: scene.backend, nobody: await scene.server.connect() });
      const { itself, fan, followed, removed, requester, muted, blocked } = callers;
      [subject, [other]] = [itself.id, await scene.crowd(1)];
      await Promise.all([fan, removed, muted, blocked].map((client) => follow(client, itself)));
      await follow(itself, followed);
      await itself.call("remove_fan", { user: removed.id });
      await itself.call("mute", { user: muted.id });
      await itself.call("block", { user: blocked.id });
      await setPrivate(itself);
      await follow(requester, itself);
      await setPrivate(itself, kind === "private");
    });

    async function assertTable(makeCall, expectedFor) {
      const [actual, expected] = [{}, {}];
      for (const [name, client] of Object.entries(callers)) {
        actual[name] = await outcomeOf(client, makeCall(subject, other));
        expected[name] = expectedFor(name);
      }
      assert.deepEqual(actual, expected);
    }

    for (const [title, makeCall] of Object.entries(GUARDED)) {
      it(`${title}: follows the table`, () =>
        assertTable(makeCall, (name) => LIST_ACCESS[name][column]));
    }
    for (const [title, makeCall] of Object.entries(OPEN)) {
      it(`${title}: is open to all who signed in`, () =>
        assertTable(makeCall, (name) => (name === "nobody" ? "not_signed_in" : "ok")));
    }

    it("inbox, requests, blocked and muted: cannot name another account", async () => {
      for (const method of ["inbox", "requests", "blocked", "muted"]) {
        assert.equal(await outcomeOf(callers.fan, [method, { user: subject }]), "invalid_params");
      }
    });

    it("relation: tells others nothing of requests, blocks and mutes", async () => {
      const users = [callers.muted.id, callers.blocked.id];
      const { items } = await callers.muted.call("relation", { user: subject, users });
      const keys = ["id", "is_following", "is_fan", "is_mutual", "fan_rank"];
      assert.deepEqual(items.map(Object.keys), [keys, keys]);
    });
  });
}
