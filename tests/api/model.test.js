// Random runs on two servers. FANWIRE_TEST_SEED and FANWIRE_TEST_STEPS make other and longer ones.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { assertRising, countsOf, inboxLines, listIds, setPrivate } from "../support/graph.js";
import { eventually } from "../support/harness.js";
import { Model } from "../support/model.js";
import { Random } from "../support/random.js";
import { times, useScene } from "../support/scene.js";

const SEEDS = process.env.FANWIRE_TEST_SEED ? [process.env.FANWIRE_TEST_SEED] : ["1", "2"];
const STEPS = Number(process.env.FANWIRE_TEST_STEPS ?? 1000);
const USERS = 6;

const CHANGES = {
  follow: 30,
  unfollow: 12,
  remove_fan: 4,
  accept: 14,
  reject: 4,
  block: 2,
  unblock: 10,
  mute: 2,
  unmute: 6,
};
const READS = { fans: 2, following: 2, mutuals: 2, common: 2 };
const STEP_WEIGHTS = { ...CHANGES, ...READS, privacy: 4, deletion: 1 };
const LIST_CALLS = { sent: ["requests", { sent: true }] };

const sortedIds = async (...args) => (await listIds(...args)).sort();

async function outcomeOf(action) {
  try {
    return await action();
  } catch (error) {
    if (!error.reason) {
      throw error;
    }
    return error.reason;
  }
}

class Run {
  model = new Model();
  clients = [];
  deleted = [];
  trail = [];

  constructor(scene, seed) {
    this.scene = scene;
    this.random = new Random(seed);
  }

  async join() {
    const client = await this.random.pick(this.scene.servers).signIn(this.scene.newId());
    this.model.create(client.id);
    this.clients.push(client);
  }

  async step() {
    const { random, model } = this;
    const name = random.weighted(STEP_WEIGHTS);
    const client = random.pick(this.clients);
    const others = this.clients.filter((other) => other !== client).map(({ id }) => id);
    const user = random.pick([...others, ...others, ...this.deleted.slice(-1)]);
    this.trail.push(`${client.id} ${name} ${user}`);
    if (name in CHANGES) {
      const expected = await outcomeOf(() => model[name](client.id, user));
      assert.deepEqual(await outcomeOf(() => client.call(name, { user })), expected);
      await this.awaitAlerts();
    } else if (name in READS) {
      const expected = await outcomeOf(() => model.read(client.id, name, user));
      assert.deepEqual(
        await outcomeOf(() => sortedIds(client, name, { user, limit: 2 })),
        expected,
      );
    } else if (name === "privacy") {
      const state = model.users.get(client.id);
      state.isPrivate = !state.isPrivate;
      await setPrivate(client, state.isPrivate);
    } else {
      await this.replace(client);
    }
  }

  async awaitAlerts() {
    for (const client of this.clients) {
      const { pushed } = this.model.users.get(client.id);
      for (client.awaited ??= 0; client.awaited < pushed.length; client.awaited++) {
        const [type, id] = pushed[client.awaited].split(" ");
        await client.next(type, ({ user }) => user.id === id);
      }
    }
  }

  async replace(client) {
    await this.compareAlerts(client);
    await client.call("delete_account");
    this.model.delete(client.id);
    this.clients = this.clients.filter((other) => other !== client);
    this.deleted.push(client.id);
    await eventually(() => this.compareStores());
    await this.join();
  }

  async compareAlerts(client) {
    assert.deepEqual(await this.scene.alerts(client), this.model.users.get(client.id).pushed);
    assertRising(client.events.filter(({ params }) => params.at).map(({ params }) => params.seq));
  }

  async compareStore(client) {
    const lists = this.model.lists(client.id);
    for (const [name, expected] of Object.entries(lists)) {
      const [method, params] = LIST_CALLS[name] ?? [name];
      const { items, total } = await client.call(method, params);
      const ids = items.map(({ user }) => user.id).sort();
      assert.deepEqual({ name, ids, total }, { name, ids: expected, total: expected.length });
    }
    const counts = [lists.fans, lists.following, lists.mutuals].map(({ length }) => length);
    assert.deepEqual(await countsOf(client), counts);
    const { inbox } = this.model.users.get(client.id);
    assert.deepEqual(await inboxLines(client), inbox);
    assert.equal((await client.call("inbox", { limit: 1 })).unread, inbox.length);
  }

  compareStores() {
    return Promise.all(this.clients.map((client) => this.compareStore(client)));
  }
}

describe("random runs", () => {
  const scene = useScene({ servers: 2 });

  for (const seed of SEEDS) {
    it(`agree with a plain model (seed ${seed})`, async (test) => {
      const run = new Run(scene, seed);
      try {
        while (run.clients.length < USERS) {
          await run.join();
        }
        for (let step = 1; step <= STEPS; step++) {
          await run.step();
          if (step % 50 === 0 || step === STEPS) {
            await run.compareStores();
          }
        }
        await Promise.all(run.clients.map((client) => run.compareAlerts(client)));
      } catch (error) {
        test.diagnostic(`${run.trail.length} steps, ending in: ${run.trail.slice(-40).join("; ")}`);
        throw error;
      }
    });

    it(`leave both sides of every edge in step when they race (seed ${seed})`, async () => {
      const clients = await scene.people(4);
      await setPrivate(clients[0]);
      const play = async (client, index) => {
        const random = new Random(`${seed}/${index}`);
        const others = clients.filter((other) => other !== client);
        for (const method of times(STEPS / 4, () => random.weighted(CHANGES))) {
          const outcome = await outcomeOf(() =>
            client.call(method, { user: random.pick(others).id }),
          );
          assert.ok(typeof outcome === "object" || outcome === "blocked", outcome);
        }
      };
      await Promise.all(clients.map(play));
      const pairsIn = async (method, params, isReversed) => {
        const pairsOf = async (client) =>
          (await listIds(client, method, params)).map((id) =>
            isReversed ? `${id} ${client.id}` : `${client.id} ${id}`,
          );
        return (await Promise.all(clients.map(pairsOf))).flat().sort();
      };
      await eventually(async () => {
        const follows = await pairsIn("following");
        const isReturned = (pair) => follows.includes(pair.split(" ").reverse().join(" "));
        assert.deepEqual(await pairsIn("fans", {}, true), follows);
        assert.deepEqual(await pairsIn("mutuals"), follows.filter(isReturned));
        assert.deepEqual(
          await pairsIn("requests", {}, true),
          await pairsIn("requests", { sent: true }),
        );
        const blocks = [...(await pairsIn("blocked")), ...(await pairsIn("blocked", {}, true))];
        assert.deepEqual(
          follows.filter((pair) => blocks.includes(pair)),
          [],
        );
        await scene.run("check");
      });
    });
  }
});
