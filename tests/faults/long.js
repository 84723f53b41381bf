// The long fault run: node tests/faults/long.js [--operations N] [--faults N] [--seed TEXT]
//                       [--users N] [--topology single|sentinel|cluster]... [--only FAULT]...
// Faults are mostly waiting, so the topologies run side by side and share the totals.
import { parseArgs } from "node:util";
import { FAULTS } from "./storm/faults.js";
import { countOption, refuse } from "./storm/options.js";
import { TOPOLOGIES } from "./storm/stage.js";
import { Storm } from "./storm/storm.js";

const { values } = parseArgs({
  options: {
    operations: { type: "string", default: "1000000" },
    faults: { type: "string", default: "100" },
    users: { type: "string", default: "60" },
    seed: { type: "string", default: "long" },
    topology: { type: "string", multiple: true, default: TOPOLOGIES },
    only: { type: "string", multiple: true },
  },
});
const faultCount = countOption(values, "faults");
const operationsPerRound = Math.ceil(countOption(values, "operations") / faultCount);
const users = countOption(values, "users", 20);
const began = Date.now();
const seconds = () => Math.round((Date.now() - began) / 1000);

function kindsFor(topology) {
  if (!TOPOLOGIES.includes(topology)) {
    refuse(`--topology is one of: ${TOPOLOGIES.join(" ")}`);
  }
  const known = Object.keys(FAULTS[topology]);
  const kinds = known.filter((kind) => values.only?.includes(kind) ?? true);
  return kinds.length > 0 ? kinds : refuse(`on ${topology}, --only is one of: ${known.join(" ")}`);
}

async function run(topology, index, topologies) {
  const kinds = kindsFor(topology);
  const rounds = Math.floor((faultCount + index) / topologies.length);
  const storm = await Storm.start(topology, { seed: values.seed, users });
  for (let round = 0; round < rounds; round++) {
    const kind = kinds[round % kinds.length];
    await storm.round(kind, operationsPerRound).catch((error) => {
      console.error(`${storm.logs()}\nFAILED on ${topology} after ${kind}: ${error.stack}`);
      process.exit(1);
    });
    console.log(`${seconds()} s  ${topology} ${round + 1}/${rounds}  ${kind}`);
  }
  await storm.stop();
  return [topology, { faults: rounds, ...storm.tally }];
}

const rows = await Promise.all(values.topology.map(run));
const sum = (column) => rows.reduce((total, [, row]) => total + row[column], 0);
const total = Object.fromEntries(Object.keys(rows[0][1]).map((column) => [column, sum(column)]));
console.table({ ...Object.fromEntries(rows), total });
console.log(`Every audit passed, in ${seconds()} s with the seed "${values.seed}".`);
