// Two servers of two workers each, on one deployment of Redis.
import { readFileSync } from "node:fs";
import { httpRequest, openStore, startServer, waitFor } from "../../support/harness.js";
import { allowFailover, waitForHealth } from "../../support/redis-failover.js";
import { startCluster, startRedis, startSentinel } from "../../support/redis.js";

export const WORKERS = 2;
// Redis writes before it answers, which is all that kill -9 tests; fsync is for a loss of power.
const args = ["--appendonly", "yes", "--appendfsync", "no"];

const DEPLOYMENTS = {
  single: () => startRedis({ args }),
  sentinel: () => startSentinel({ args }),
  cluster: () => startCluster({ args, replicas: 1 }),
};

export const TOPOLOGIES = Object.keys(DEPLOYMENTS);

export function workersOf({ pid }) {
  return readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g).map(Number);
}

export class Stage {
  servers = [];

  static async start(topology) {
    const stage = new Stage();
    stage.redis = await DEPLOYMENTS[topology]();
    if (stage.redis.nodes) {
      await allowFailover(stage.redis, false);
    }
    await waitForHealth(stage.redis);
    stage.store = await openStore({ url: stage.redis.url });
    await stage.startServer(0);
    await stage.startServer(1);
    return stage;
  }

  async startServer(index) {
    this.servers[index] = await startServer({ store: this.store, workers: WORKERS });
  }

  /** Until Redis is whole again and every worker has found it. */
  async waitUntilReady() {
    await waitForHealth(this.redis);
    // A request reaches one worker, so one answer says nothing of the other.
    const asked = this.servers.flatMap((server) => Array(WORKERS * 5).fill(server));
    const isReady = async ({ url }) => (await httpRequest(`${url}/readyz`)).status === 200;
    const areReady = async () => (await Promise.all(asked.map(isReady))).every(Boolean);
    await waitFor(areReady, { what: "the servers to be ready", interval: 100 });
  }

  async stop() {
    try {
      await Promise.all(this.servers.map((server) => server.stop()));
    } finally {
      await this.redis.stop();
    }
  }
}
