// The driver of `bench/connections`. Each round of connects comes from a generator process and a
// source address of its own, which keeps clear of the limits on descriptors and ports.
import { STORE_FLAG, startFanwire } from "./contestants.js";
import { OUT_FLAG, duration, machine, publish, round, table } from "./figures.js";
import { readFlags } from "./flags.js";
import { Generator, costOf } from "./generator.js";

const HOLD_SECONDS = 1800;

const flags = readFlags("Signs in more and more connections, and reports what each round cost.", {
  count: { help: "Connections in all; a worker holds about `ulimit -Hn`", value: 36_000 },
  rounds: { help: "Equal parts in which they arrive", value: 9 },
  workers: { help: "Worker processes", value: 2 },
  "no-tls": { help: "Connect without TLS", value: false },
  store: STORE_FLAG,
  out: OUT_FLAG,
});

const server = await startFanwire({ ...flags, tls: !flags["no-tls"] });
const users = Math.ceil(flags.count / flags.rounds);
const generators = [];
const rows = [];
let emptyKib;
for (let index = 0; index < flags.rounds; index++) {
  const generator = new Generator(server, ["idle"], {
    users,
    "first-user": 1 + index * users,
    source: `127.0.0.${2 + index}`,
    seconds: HOLD_SECONDS,
  });
  generators.push(generator);
  const step = await generator.step("connect");
  const held = (await server.metrics()).fanwire_websockets;
  if (step.operations !== users || held !== users * generators.length) {
    generators.forEach((each) => each.stop());
    throw new Error(`the server holds ${held} of ${users * generators.length} connections`);
  }
  emptyKib ??= step.start_kib;
  rows.push([
    held.toLocaleString("en"),
    duration(costOf(step)),
    round((users * 1e6) / step.elapsed_us),
    duration(step.latency_p99_us),
    `${round((step.end_kib - emptyKib) / held)} KiB`,
  ]);
  console.error(rows.at(-1).join("  "));
}
generators.forEach((generator) => generator.stop());
await server.stop();

const transport = flags["no-tls"] ? "plain TCP" : "TLS";
publish(flags.out, "connections.md", [
  `${flags.workers} workers, ${transport}, store: ${flags.store}, on ${machine()}.`,
  table(
    ["Connections", "CPU for a connect and sign-in", "Per second", "`auth` p99", "Memory for each"],
    rows,
  ),
]);
