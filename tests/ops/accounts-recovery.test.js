import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { eventually, startServer, temporaryFolder, waitFor } from "../support/harness.js";
import { startCluster, startRedis } from "../support/redis.js";

describe("the id counter", () => {
  it("hands out no id again after Redis has lost its newest writes", async (t) => {
    const redis = await startRedis();
    const server = await startServer({ login: "password", store: { url: redis.url } });
    t.after(() => server.stop().finally(redis.stop));
    await server.signIn("kept");
    await redis.command("SAVE");
    assert.equal((await server.signIn("lost")).id, "2");
    await redis.kill();
    await redis.start();
    let tries = 0;
    const first = await waitFor(() => server.signIn(`later${tries++}`));
    assert.ok(Number(first.id) > 2);
    assert.equal(Number((await server.signIn("lost")).id), Number(first.id) + 1);
  });

  it("goes on in steps of one when the private Redis restarts", async () => {
    const store = { dataDir: temporaryFolder() };
    for (const id of ["1", "2"]) {
      const server = await startServer({ login: "password", store });
      const user = await server.signIn(`user${id}`).finally(() => server.stop());
      assert.equal(user.id, id);
    }
  });
});

describe("usernames on Cluster", () => {
  let cluster, server;
  const siteKey = (name) => `${server.store.prefix}:site:{site}:${name}`;
  const userKey = (id) => `${server.store.prefix}:{${id}}:user`;
  const index = () => cluster.command("ZRANGE", siteKey("usernames"), 0, -1);
  const put = async (user, username) => (await server.api("put_user", { user, username })).body;
  // On another primary than the site.
  const [ADA, BOB] = ["a", "d"];

  before(async () => {
    cluster = await startCluster({ replicas: 1 });
    server = await startServer({ store: { url: cluster.url } });
  });
  after(() => server.stop().finally(cluster.stop));

  async function nodesOf(tag) {
    const slot = await cluster.command("CLUSTER", "KEYSLOT", tag);
    const ranges = await cluster.command("CLUSTER", "SLOTS");
    const [, , ...owners] = ranges.find(([first, last]) => first <= slot && slot <= last);
    return owners.map(([, port]) => cluster.nodes.find((node) => node.port === port));
  }

  /** Kills the server once `hasBegun`, while the node that holds `tag` takes no writes. */
  async function crashDuring(tag, method, params, hasBegun) {
    const [node] = await nodesOf(tag);
    await node.command("CLIENT", "PAUSE", 20_000, "WRITE");
    server.api(method, params).catch(() => {});
    await waitFor(hasBegun);
    await server.kill();
    await waitFor(async () => (await node.info("blocked_clients")) === "0");
    await node.command("CLIENT", "UNPAUSE");
    assert.ok(await hasBegun());
    server = await startServer({ store: server.store });
  }

  it("frees one that a dead server claimed and never wrote", async () => {
    assert.notEqual((await nodesOf("site"))[0], (await nodesOf(ADA))[0]);
    const isClaimed = async () => (await index()).includes(`wanted\t${ADA}`);
    await crashDuring(ADA, "put_user", { user: ADA, username: "wanted" }, isClaimed);
    await eventually(async () => assert.deepEqual(await index(), []));
    assert.equal((await put(BOB, "wanted")).username, "wanted");
  });

  it("frees a deleted user's, though the server died before it reached the index", async () => {
    const isGone = async () => (await cluster.command("HGET", userKey(BOB), "state")) === "gone";
    await crashDuring("site", "delete_account", { as: BOB }, isGone);
    await eventually(async () => assert.deepEqual(await index(), []));
    assert.equal(await cluster.command("ZCARD", siteKey("directory")), 0);
  });

  it("mends the halves that a failover lost, and leaves no username twice", async () => {
    await put("unlisted", "unlisted");
    await put("unwritten", "unwritten");
    await put("first", "twice");
    // What is left when one side's newest writes did not reach its replica.
    await cluster.command("ZREM", siteKey("usernames"), "unlisted\tunlisted", "twice\tfirst");
    await cluster.command("ZREM", siteKey("directory"), "unlisted");
    await cluster.command("DEL", userKey("unwritten"));
    await put("second", "twice");

    const [, replica] = await nodesOf(ADA);
    await replica.command("CLUSTER", "FAILOVER");
    await eventually(async () => {
      assert.deepEqual(await index(), ["twice\tsecond", "unlisted\tunlisted"]);
      const listed = await cluster.command("ZRANGE", siteKey("directory"), 0, -1);
      assert.deepEqual(listed.sort(), ["first", "second", "unlisted"]);
      assert.equal((await server.api("user", { user: "first" })).body.username, null);
    });
  });
});
