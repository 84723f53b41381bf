// Servers that the tests of one suite share, and made-up people who are new in every test.
import { writeFileSync } from "node:fs";
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before } from "node:test";
import { eventually, runCommand, startServer, temporaryFolder } from "./harness.js";

class Scene {
  servers = [];
  #serial = 0;

  /** The first server. */
  get server() {
    return this.servers[0];
  }

  /** Later ids sort later, so a list made in turn has one order, equal times or not. */
  newId() {
    return `u${String(++this.#serial).padStart(6, "0")}`;
  }

  /** New users, signed in on each server in turn. */
  people(count) {
    const serverFor = (index) => this.servers[index % this.servers.length];
    return Promise.all(times(count, (index) => serverFor(index).signIn(this.newId())));
  }

  /** The ids of new users who are not connected. */
  async crowd(count, fields = {}) {
    const ids = times(count, () => this.newId());
    await Promise.all(ids.map((user) => this.backend.call("put_user", { user, ...fields })));
    return ids;
  }

  /** Each of `ids` calls `method` on `user`, in that order. */
  each(ids, method, user) {
    return Promise.all(ids.map((as) => this.backend.call(method, { as, user })));
  }

  /** New fans of `user`, oldest first. */
  async addFans(user, count) {
    const ids = await this.crowd(count);
    await this.each(ids, "follow", user);
    return ids;
  }

  /** Imports rows of [follower, followed, time], the only way to choose the times. */
  async importFollows(rows) {
    const file = join(temporaryFolder(), "follows.csv");
    writeFileSync(file, rows.map((row) => `${row.join(",")}\n`).join(""));
    await this.run("import", "follows", file, "--columns", "follower,followed,time");
  }

  /** For a change of profile: it shows at once, but on Cluster once it has crossed the nodes. */
  onceSpread(assertions) {
    return this.isCluster ? eventually(assertions, 2000) : assertions();
  }

  /** Runs a command that must succeed. */
  async run(...args) {
    const { code, stdout, stderr } = await runCommand(args, { store: this.server.store });
    assert.equal(code, 0, stdout + stderr);
  }

  /**
   * Waits until all that was sent to `client` has arrived, which is how a test shows that something
   * was not sent. It costs the user one notice.
   */
  async flush(client) {
    const marker = this.newId();
    await this.backend.call("notify", { users: [client.id], data: { marker } });
    await client.next("notice", ({ data }) => data.marker === marker);
  }

  /** After a flush, every event that names another user, as "TYPE ID". */
  async alerts(client) {
    await this.flush(client);
    return client.events
      .filter(({ params }) => params.user)
      .map(({ method, params }) => `${method} ${params.user.id}`);
  }
}

/** Call it inside `describe`. Starts `servers` servers on one store; the rest is for startServer. */
export function useScene({ servers = 1, ...options } = {}) {
  const scene = new Scene();
  before(async () => {
    while (scene.servers.length < servers) {
      scene.servers.push(await startServer({ ...options, store: scene.server?.store }));
    }
    scene.backend = await scene.server.backend();
    scene.isCluster = /cluster_enabled:1/.test(await scene.server.store.command("INFO", "cluster"));
  });
  after(() => Promise.all(scene.servers.map((server) => server.stop())));
  return scene;
}

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
