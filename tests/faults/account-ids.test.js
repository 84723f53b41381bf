// A failover can lose the newest accounts, and the counter's newest steps with them.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { eventually, startServer, waitFor } from "../support/harness.js";
import { failOver, ownerOf, stopReplication, waitForHealth } from "../support/redis-failover.js";
import { startCluster, startSentinel } from "../support/redis.js";
import { assertCheckIsClean, RECOVERY_MS } from "./storm/audit.js";

const DEPLOYMENTS = {
  Sentinel: [() => startSentinel(), (redis) => redis.primary()],
  Cluster: [() => startCluster({ replicas: 1 }), (redis) => ownerOf(redis, "site")],
};

describe("after a failover that loses sign-ups", { concurrency: true }, () => {
  for (const [name, [start, counterNode]] of Object.entries(DEPLOYMENTS)) {
    it(`no id is handed out twice (${name})`, async (context) => {
      const redis = await start();
      context.after(() => redis.stop());
      await waitForHealth(redis);
      const server = await startServer({ login: "password", store: { url: redis.url } });
      const ids = [];
      let serial = 0;
      const register = async () => ids.push((await server.signIn(`user${++serial}`)).id);

      await register();
      const primary = await counterNode(redis);
      await stopReplication(redis, primary);
      for (let count = 0; count < 4; count++) {
        await register();
      }
      await failOver(redis, primary);
      for (let count = 0; count < 4; count++) {
        await waitFor(register, "a sign-up");
      }

      assert.equal(new Set(ids).size, 9, `the ids were ${ids}`);
      await eventually(() => assertCheckIsClean(server.store), RECOVERY_MS);
      await server.stop();
    });
  }
});
