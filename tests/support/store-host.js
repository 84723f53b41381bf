// A program that holds one Redis, or a Cluster, for a test file that was run without the runner.
import { startCluster, startRedis } from "./redis.js";

process.on("SIGTERM", () => process.exit());
const isCluster = process.env.FANWIRE_TEST_TOPOLOGY === "cluster";
const redis = await (isCluster ? startCluster() : startRedis());
process.stdout.write(`${redis.url}\n`);
setInterval(() => {}, 60_000);
