// Shows that memory stays flat: node tests/faults/soak.js [--minutes N] [--topology NAME]
// The fault suite's crowd works without faults, reconnecting and replacing users all the while. Use
// a build without sanitizers, which hold on to freed memory.
import { readdirSync, readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { countOption, refuse } from "./storm/options.js";
import { TOPOLOGIES, workersOf } from "./storm/stage.js";
import { Storm } from "./storm/storm.js";

const OPERATIONS_PER_ROUND = 20_000;
const SAMPLES = 20;
const ALLOWED_GROWTH = 0.1;

const { values } = parseArgs({
  options: {
    minutes: { type: "string", default: "20" },
    topology: { type: "string", default: "single" },
  },
});
const sampleMs = (countOption(values, "minutes") * 60_000) / SAMPLES;
if (!TOPOLOGIES.includes(values.topology)) {
  refuse(`--topology is one of: ${TOPOLOGIES.join(" ")}`);
}

const storm = await Storm.start(values.topology, { seed: "soak", users: 200 });
const workers = storm.stage.servers.flatMap(workersOf);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const residentMiB = (pid) => /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`))[1] / 1024;
const descriptors = (pid) => readdirSync(`/proc/${pid}/fd`).length;

const began = Date.now();
const samples = [];
while (samples.length < SAMPLES) {
  while (Date.now() < began + (samples.length + 1) * sampleMs) {
    await storm.round(undefined, OPERATIONS_PER_ROUND);
  }
  samples.push(sum(workers.map(residentMiB)));
  console.log(
    `${((Date.now() - began) / 60_000).toFixed(1)} min  ${storm.tally.operations} operations  ` +
      `${workers.length} workers: ${samples.at(-1).toFixed(1)} MiB, ` +
      `${sum(workers.map(descriptors))} descriptors`,
  );
}
await storm.stop();

// The first quarter is left out: caches and buffers are still filling.
const quarter = SAMPLES / 4;
const [early, late] = [1, 3].map(
  (n) => sum(samples.slice(n * quarter, (n + 1) * quarter)) / quarter,
);
const isFlat = late <= early * (1 + ALLOWED_GROWTH);
console.log(
  `Memory ${isFlat ? "stayed flat" : "GREW"}: ${early.toFixed(1)} MiB in the second quarter, ` +
    `${late.toFixed(1)} MiB in the last.`,
);
process.exit(isFlat ? 0 : 1);
