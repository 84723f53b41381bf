// The driver of `bench/wide`.
import { startServer, waitFor } from "../../tests/support/harness.js";
import { OUT_FLAG, duration, machine, publish, round, table } from "./figures.js";
import { readFlags } from "./flags.js";
import { STAR } from "./wide-data.js";
import { signInCallers, timeMethods } from "./wide-methods.js";
import { LONG_JOB_MS, SLOWLOG_US, TimedStore } from "./wide-store.js";

const FEWEST_USERS = 1000;
const PREFIX = "fw";

const flags = readFlags(
  "Times every method and command on two stores. Each user has about ten follows, one of them of\n" +
    "the same star. A million users need about 3 GB of memory.",
  {
    small: { help: `Users in the small store, at least ${FEWEST_USERS}`, value: FEWEST_USERS },
    large: { help: "Users in the large store", value: 1_000_000 },
    turns: { help: "Calls of each kind over each transport", value: 50 },
    out: OUT_FLAG,
  },
);

/** Returns the slowest of the pings that another client makes meanwhile, in µs. */
async function deleteStar(store, { backend, reader }) {
  let slowestUs = 0;
  async function isErased() {
    const start = performance.now();
    await reader.call("ping");
    slowestUs = Math.max(slowestUs, (performance.now() - start) * 1000);
    return (await store.redis.command("EXISTS", `${PREFIX}:{${STAR}}:fans`)) === 0;
  }
  await store.timeJob("Erasing the star", async () => {
    await backend.call("delete_account", { as: STAR });
    await waitFor(isErased, { what: "the star to be erased", timeout: LONG_JOB_MS });
  });
  return slowestUs;
}

async function measure(size) {
  const users = Math.max(FEWEST_USERS, size);
  console.error(`a store of ${users} users`);
  const store = await TimedStore.start();
  await store.fill(users);
  await store.importFromRedis(users);
  await store.readOut();
  const named = { url: store.redis.url, prefix: PREFIX };
  const server = await startServer({ store: named, login: "password", tls: true });
  const callers = await signInCallers(server);
  console.error("methods");
  const methods = await timeMethods({ server, callers, store, users, turns: flags.turns });
  const slowestPingUs = await deleteStar(store, callers);
  await server.stop();
  await store.redis.stop();
  return { ...store, methods, slowestPingUs };
}

const stores = [await measure(flags.small), await measure(flags.large)];
const both = (read) => stores.map(read).join(" / ");
const longest = ({ longestUs }) => (longestUs ? duration(longestUs) : `<${duration(SLOWLOG_US)}`);

const methodRows = Object.keys(stores[0].methods).map((title) => [
  title,
  ...["socket", "http", "slowest"].map((field) =>
    field in stores[0].methods[title] ? both(({ methods }) => duration(methods[title][field])) : "",
  ),
  both(({ methods }) => longest(methods[title])),
]);
const jobRows = Object.keys(stores[0].jobs).map((title) => [
  title,
  both(({ jobs }) => duration(jobs[title].elapsedUs)),
  both(({ jobs }) => longest(jobs[title])),
]);
const sizeRows = ["users", "follows", "books"].map((kind) => [
  kind,
  both(({ rows }) => rows[kind].toLocaleString("en")),
  both(({ bytesForEach }) => round(bytesForEach[kind])),
]);
publish(flags.out, "wide.md", [
  `Each cell is small store / large store. Medians of ${flags.turns} calls over TLS, one at a time, ` +
    `as a Node client sees them, on ${machine()}.`,
  table(["Stored", "Count", "Bytes of Redis for each"], sizeRows),
  table(["Call", "WebSocket", "HTTP", "Slowest answer", "Longest Redis call"], methodRows),
  table(["Job", "Time", "Longest Redis call"], jobRows),
  `The slowest \`ping\` while the star was erased: ${both((each) => duration(each.slowestPingUs))}.`,
]);
