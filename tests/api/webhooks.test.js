import assert from "node:assert/strict";
import { after, before, beforeEach, describe, it } from "node:test";
import { follow, setPrivate, unfollow } from "../support/graph.js";
import { eventually, startServer, waitFor } from "../support/harness.js";
import { Random } from "../support/random.js";
import { startReceiver } from "../support/receiver.js";
import { times, useScene } from "../support/scene.js";

const lines = (hooks) => hooks.map((hook) => hook.line);
const types = (hooks) => hooks.map((hook) => hook.type);
const between = (from, to) => (hook) => hook.data.from === from.id && hook.data.to === to.id;
const towards = (id) => (hook) => hook.data.to === id;
const never = () => new Promise(() => {});

async function metric(servers, name) {
  const all = await Promise.all(servers.map((server) => server.metrics()));
  return all.reduce((sum, metrics) => sum + metrics[`fanwire_${name}`], 0);
}

const receiver = await startReceiver();
after(() => receiver.close());

describe("webhooks", () => {
  const scene = useScene({ servers: 2, ...receiver.options() });
  beforeEach(() => {
    receiver.answer = () => 204;
  });

  it("tell of a follow, signed, and once although two servers run", async () => {
    const [fan, star] = await scene.people(2);
    await follow(fan, star);
    await follow(fan, star);
    const { at } = (await star.call("fans")).items[0];
    await unfollow(fan, star);
    const hooks = await receiver.received(2, between(fan, star));
    assert.deepEqual(types(hooks), ["follow", "unfollow"]);
    assert.deepEqual(hooks[0].data, { from: fan.id, to: star.id, kind: "user", at, alert: true });
    assert.equal(hooks[0].timestamp, new Date(at).toISOString());
    assert.notEqual(hooks[0].id, hooks[1].id);
  });

  it("tell of every kind of change", async () => {
    const [ada, bob] = await scene.people(2);
    await setPrivate(bob);
    await follow(bob, ada);
    await follow(ada, bob);
    await bob.call("accept", { user: ada.id });
    await ada.call("block", { user: bob.id });
    await ada.call("unblock", { user: bob.id });
    await ada.call("delete_account");
    const expected = [
      ...["request", "follow", "unfollow", "block", "unblock"].map((type) => [type, ada, bob]),
      ...["follow", "unfollow"].map((type) => [type, bob, ada]),
      ["delete", ada, ada],
    ].map(([type, from, to]) => `${type} ${from.id} ${to.id}`);
    await eventually(() => {
      const hooks = receiver.accepted.filter(({ data }) => [ada.id, bob.id].includes(data.to));
      assert.ok(types(hooks).includes("mutual"));
      const rest = hooks.filter((hook) => hook.type !== "mutual");
      assert.deepEqual(lines(rest).sort(), expected.sort());
    });
  });

  it("say when the user was not alerted, and what kind of account was followed", async () => {
    const [fan, star, muted] = await scene.people(3);
    const topic = await scene.backend.call("put_topic", { name: "Hooks" });
    await star.call("mute", { user: muted.id });
    await follow(muted, star);
    for (const change of [follow, unfollow, follow]) {
      await change(fan, star);
    }
    await follow(fan, topic);
    await scene.backend.call("delete_topic", { topic: topic.id });
    assert.equal((await receiver.received(1, between(muted, star)))[0].data.alert, false);
    assert.equal((await receiver.received(3, between(fan, star)))[2].data.alert, false);
    const ofTopic = await receiver.received(2, towards(topic.id));
    assert.deepEqual(types(ofTopic), ["follow", "delete"]);
    assert.equal(ofTopic[0].data.kind, "topic");
  });

  it("are not sent for an import", async () => {
    const [fan, star] = await scene.people(2);
    await scene.importFollows([[fan.id, star.id, Date.now()]]);
    await unfollow(fan, star);
    assert.deepEqual(types(await receiver.received(1, between(fan, star))), ["unfollow"]);
  });

  it("go side by side for different pairs", async () => {
    const [star] = await scene.crowd(1);
    const held = [];
    receiver.answer = () => new Promise((resolve) => held.push(resolve));
    await scene.addFans(star, 8);
    await waitFor(() => held.length === 8);
    held.forEach((release) => release(200));
    await receiver.received(8, towards(star));
  });

  it("hold back a refused pair alone, and try again under the same id", async () => {
    const [refused, other, star] = await scene.people(3);
    receiver.answer = (hook) => (between(refused, star)(hook) ? 500 : 204);
    await follow(refused, star);
    await unfollow(refused, star);
    await follow(other, star);
    await receiver.received(1, between(other, star));
    const tries = () => receiver.attempts.filter(between(refused, star));
    await waitFor(() => tries().length >= 2);
    assert.equal(new Set(tries().map((hook) => `${hook.line} ${hook.id}`)).size, 1);
    receiver.answer = () => 204;
    const hooks = await receiver.received(2, between(refused, star));
    assert.deepEqual([types(hooks), hooks[0].id], [["follow", "unfollow"], tries()[0].id]);
  });

  it("wait for the pair's other direction, and a deletion for what the account did", async () => {
    const [ada, bob, leaver, bystander] = await scene.people(4);
    const isRefused = (hook) => between(ada, bob)(hook) || between(leaver, bob)(hook);
    receiver.answer = (hook) => (isRefused(hook) ? 500 : 204);
    await follow(ada, bob);
    await follow(leaver, bob);
    await waitFor(() => receiver.attempts.filter(isRefused).length >= 2);
    await bob.call("block", { user: ada.id });
    await leaver.call("delete_account");
    await follow(bystander, ada);
    await receiver.received(1, between(bystander, ada));
    receiver.answer = () => 204;
    const ofPair = (hook) => between(ada, bob)(hook) || between(bob, ada)(hook);
    assert.equal((await receiver.received(3, ofPair))[0].type, "follow");
    const ofLeaver = await receiver.received(2, (hook) => hook.data.from === leaver.id);
    assert.deepEqual(types(ofLeaver), ["follow", "delete"]);
  });

  it("outlast an outage of the receiver, in order for each pair", async () => {
    const [stars, fans] = [await scene.crowd(3), await scene.crowd(30)];
    const failedBefore = await metric(scene.servers, "webhooks_failed_total");
    receiver.close();
    const changes = ["follow", "unfollow", "follow", "unfollow"];
    for (const change of changes) {
      await Promise.all(stars.map((star) => scene.each(fans, change, star)));
    }
    await waitFor(async () => (await metric(scene.servers, "webhook_backlog")) === 360);
    await waitFor(
      async () => (await metric(scene.servers, "webhooks_failed_total")) > failedBefore,
    );
    await receiver.listen();
    for (const star of stars) {
      const hooks = await receiver.received(120, towards(star));
      for (const fan of fans) {
        assert.deepEqual(types(hooks.filter((hook) => hook.data.from === fan)), changes);
      }
    }
    await waitFor(async () => (await metric(scene.servers, "webhook_backlog")) === 0);
  });

  it("keep each pair's order over many accounts while the receiver fails at random", async () => {
    const random = new Random("flaky receiver");
    const [stars, [fan]] = [await scene.crowd(400), await scene.crowd(1)];
    const changes = ["follow", "unfollow", "follow"];
    receiver.answer = () => 503;
    for (const change of changes) {
      await Promise.all(stars.map((user) => scene.backend.call(change, { as: fan, user })));
    }
    receiver.answer = () => (random.below(20) === 0 ? 500 : 204);
    const hooks = await receiver.received(1200, (hook) => hook.data.from === fan);
    for (const star of stars) {
      assert.deepEqual(types(hooks.filter(towards(star))), changes);
    }
  });

  it("get past a damaged entry", async () => {
    const { store } = scene.server;
    const [fan, star] = await scene.people(2);
    receiver.answer = () => 503;
    await follow(fan, star);
    const besideStar = `
      for _, key in ipairs(redis.call("KEYS", ARGV[1])) do
        redis.call("LPUSH", key, "damaged")
      end`;
    await store.command("EVAL", besideStar, 1, `{${star.id}}`, `${store.prefix}:slot:*:outbox`);
    await unfollow(fan, star);
    receiver.answer = () => 204;
    await receiver.received(2, between(fan, star));
    await waitFor(async () => (await metric(scene.servers, "webhook_backlog")) === 0);
    assert.match(scene.servers.map((server) => server.log()).join(), /damaged webhook/);
  });
});

describe("webhooks of a server that is killed", () => {
  it("are taken over by another, under the same ids", async () => {
    const first = await startServer(receiver.options());
    const [fan, star] = [await first.signIn("killed-fan"), await first.signIn("killed-star")];
    receiver.answer = never;
    await follow(fan, star);
    await unfollow(fan, star);
    const inFlight = await waitFor(() => receiver.attempts.find(between(fan, star)));
    const second = await startServer({ ...receiver.options(), store: first.store });
    await first.kill();
    receiver.answer = () => 204;
    const hooks = await receiver.received(2, between(fan, star));
    assert.deepEqual([types(hooks), hooks[0].id], [["follow", "unfollow"], inFlight.id]);
    await second.stop();
  });
});

describe("webhooks over the cap", () => {
  const scene = useScene(receiver.options("--webhook-backlog", "10"));
  before(() => {
    receiver.accepted = [];
  });

  async function overflow(change) {
    const dropped = await metric(scene.servers, "webhooks_dropped_total");
    receiver.answer = () => 503;
    await change();
    await eventually(async () => {
      assert.equal(await metric(scene.servers, "webhook_backlog"), 10);
      assert.equal(await metric(scene.servers, "webhooks_dropped_total"), dropped + 20);
    });
    receiver.answer = () => 204;
    const [gap] = await receiver.received(1, (hook) => hook.type === "gap");
    await waitFor(async () => (await metric(scene.servers, "webhook_backlog")) === 0);
    const follows = receiver.accepted.splice(0).filter((hook) => hook.type === "follow");
    return { gap, follows };
  }

  it("lose the oldest, and a gap says so", async () => {
    const [[star], fans] = [await scene.crowd(1), await scene.crowd(30)];
    // The count of drops is exact only once the worker listens for hints.
    await scene.each(fans.slice(0, 1), "block", fans[1]);
    await receiver.received(1);
    const { gap, follows } = await overflow(async () => {
      for (const as of fans) {
        await scene.backend.call("follow", { as, user: star });
      }
    });
    assert.deepEqual(follows.map((hook) => hook.data.from).sort(), fans.slice(20));
    const { at } = gap.data;
    assert.deepEqual(gap.data, { from: null, to: null, kind: null, at, alert: false });
  });

  it("are counted over all accounts", async () => {
    const stars = await scene.crowd(15);
    const { follows } = await overflow(() =>
      Promise.all(times(15, (index) => scene.addFans(stars[index], 2))),
    );
    assert.equal(follows.length, 10);
  });
});
