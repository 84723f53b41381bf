// On Cluster, a server dies between the two halves of a change. Every node sits behind a proxy, which
// swallows the call that would run the second half.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { countsOf, follow, inboxLines, listIds } from "../support/graph.js";
import { eventually, openStore, startServer, waitFor } from "../support/harness.js";
import { ownerOf } from "../support/redis-failover.js";
import { startProxy } from "../support/redis-proxy.js";
import { startCluster } from "../support/redis.js";
import { assertCheckIsClean, RECOVERY_MS } from "./storm/audit.js";

describe("a server killed with -9 between the halves of a change", () => {
  let cluster, store, server, fanProxy;
  let serial = 0;
  const proxies = new Map();

  before(async () => {
    cluster = await startCluster();
    for (const node of cluster.nodes) {
      proxies.set(node, await startProxy(node));
      await node.command("CONFIG", "SET", "cluster-announce-port", proxies.get(node).port);
      await Promise.all(
        cluster.nodes.map((peer) =>
          peer.command("CLUSTER", "MEET", "127.0.0.1", node.port, node.busPort),
        ),
      );
    }
    const usesProxies = async (node) =>
      (await node.command("CLUSTER", "SLOTS")).every(([, , [, port]]) =>
        [...proxies.values()].some((proxy) => proxy.port === port),
      );
    for (const node of cluster.nodes) {
      await waitFor(() => usesProxies(node), "the proxies' ports");
    }
    store = await openStore({ url: cluster.url });
    server = await startServer({ store });
  });

  after(async () => {
    await server.stop();
    proxies.forEach((proxy) => proxy.stop());
    await cluster.stop();
  });

  /** A fan on a node that holds neither the star nor the site's own keys. */
  async function twoPeople() {
    const star = await server.signIn(`star${++serial}`);
    const taken = [await ownerOf(cluster, star.id), await ownerOf(cluster, "site")];
    while (taken.includes(await ownerOf(cluster, `fan${serial}`))) {
      serial++;
    }
    fanProxy = proxies.get(await ownerOf(cluster, `fan${serial}`));
    return { star, fan: await server.signIn(`fan${serial}`) };
  }

  const holds = async (owner, list, other) =>
    (await store.command("ZSCORE", `${store.prefix}:{${owner.id}}:${list}`, other.id)) !== null;

  async function killDuring(startCall, isSecondHalf) {
    fanProxy.silenceAt(isSecondHalf);
    const call = startCall().catch(() => {});
    await waitFor(() => fanProxy.silentCount > 0, "the second half to be sent");
    await server.kill();
    await call;
    fanProxy.silenceAt(() => false);
  }

  /** `isMended` reads Redis directly, which shows that it was not `check` that did the mending. */
  async function recover(isMended) {
    const deadline = Date.now() + RECOVERY_MS;
    server = await startServer({ store });
    await waitFor(isMended, { what: "the second half", timeout: deadline - Date.now() });
    await eventually(() => assertCheckIsClean(store), deadline - Date.now());
  }

  const concludes = (text) => text.includes("\r\nconclude\r\n");

  it("finishes a follow, with one alert", async () => {
    const { star, fan } = await twoPeople();
    await killDuring(() => follow(fan, star), concludes);
    assert.equal(await holds(star, "fans", fan), true);
    assert.equal(await holds(fan, "follow", star), false);

    await recover(() => holds(fan, "follow", star));
    assert.deepEqual(await listIds(await server.signIn(fan.id), "following"), [star.id]);
    assert.deepEqual(await inboxLines(await server.signIn(star.id)), [`new_fan ${fan.id}`]);
  });

  it("finishes a follow back, with one now_mutual for each", async () => {
    const { star, fan } = await twoPeople();
    await follow(star, fan);
    await killDuring(() => follow(fan, star), concludes);
    assert.equal(await holds(fan, "mutual", star), false);

    await recover(() => holds(fan, "mutual", star));
    for (const [me, other] of [
      [star, fan],
      [fan, star],
    ]) {
      const lines = await inboxLines(await server.signIn(me.id));
      assert.deepEqual(lines.sort(), [`new_fan ${other.id}`, `now_mutual ${other.id}`]);
    }
  });

  it("finishes an unfollow", async () => {
    const { star, fan } = await twoPeople();
    await follow(fan, star);
    await follow(star, fan);
    await killDuring(() => fan.call("unfollow", { user: star.id }), concludes);
    assert.equal(await holds(star, "fans", fan), false);
    assert.equal(await holds(fan, "follow", star), true);

    await recover(async () => !(await holds(fan, "follow", star)));
    assert.deepEqual(await countsOf(await server.signIn(fan.id)), [1, 0, 0]);
  });

  it("settles a block that was cut short, although an unblock follows at once", async () => {
    const { star, fan } = await twoPeople();
    const survivor = await startServer({ store });
    const tab = await survivor.signIn(star.id);
    await follow(star, fan);
    await killDuring(() => star.call("block", { user: fan.id }), concludes);
    assert.equal(await holds(star, "follow", fan), false);
    assert.equal(await holds(fan, "fans", star), true);
    await tab.call("unblock", { user: fan.id });

    await recover(
      async () => (await holds(star, "follow", fan)) === (await holds(fan, "fans", star)),
    );
    await survivor.stop();
  });

  it("is told nothing of an unknown id that could erase its later follows", async () => {
    const { fan } = await twoPeople();
    const views = [];
    fanProxy.silenceAt((text) => concludes(text) && views.push(text) && false);
    await assert.rejects(follow(fan, { id: "newcomer" }), { reason: "unknown_user" });
    fanProxy.silenceAt(() => false);
    assert.equal(views.length, 1);
    assert.match(views[0], /\r\nconclude\r\n\$1\r\n0\r\n\$0\r\n/);
  });

  it("finishes a deletion", async () => {
    const { star, fan } = await twoPeople();
    await follow(fan, star);
    await follow(star, fan);
    await killDuring(
      () => star.call("delete_account", {}),
      (text) => text.includes(star.id) && text.includes(`{${fan.id}}`),
    );
    assert.equal(await store.command("HGET", `${store.prefix}:{${star.id}}:user`, "state"), "gone");
    assert.equal(await holds(fan, "follow", star), true);

    await recover(async () => !(await holds(fan, "follow", star)));
    const survivor = await server.signIn(fan.id);
    assert.deepEqual(await countsOf(survivor), [0, 0, 0]);
    assert.deepEqual(await inboxLines(survivor), []);
  });
});
