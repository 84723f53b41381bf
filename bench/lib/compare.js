// The driver of `bench/run`.
import { chart, detailTable, summaryTable } from "./compare-report.js";
import { STORE_FLAG, TITLES, startContestant } from "./contestants.js";
import { OUT_FLAG, machine, publish, save } from "./figures.js";
import { readFlags } from "./flags.js";
import { Generator } from "./generator.js";
import { SESSIONS, WORKLOADS } from "./workloads.js";

const [ALL_WORKLOADS, ALL_PEERS] = [Object.keys(WORKLOADS), ["bun", "socketio"]];
const flags = readFlags("Runs fanwire and its peers in turn, under the same load.", {
  workloads: { help: "Which to run", value: ALL_WORKLOADS, choices: ALL_WORKLOADS },
  peers: { help: "Which to compare with", value: ALL_PEERS, choices: ALL_PEERS },
  alone: { help: "Run only fanwire, and print its pids for a profiler", value: false },
  pairs: { help: "Runs of each server; figures are medians", value: 3 },
  seconds: { help: "Length of the load", value: 5 },
  users: { help: "Connected users; the page workload has half as many", value: 2000 },
  store: STORE_FLAG,
  out: OUT_FLAG,
});
const peers = flags.alone ? [] : flags.peers;

async function runSession(name, session, workloads, record) {
  const contestant = await startContestant(name, { ...session, store: flags.store });
  if (session.follows) {
    await contestant.addFollows(session.follows);
  }
  const steps = new Set(workloads.flatMap((workload) => WORKLOADS[workload].steps));
  const generator = new Generator(contestant, [...steps], {
    ...session.flags,
    seconds: flags.seconds,
  });
  const connect = await generator.step("connect");
  if (flags.alone) {
    console.error(
      `connected; server pids ${contestant.serverPids} redis pids ${contestant.redisPids}`,
    );
  }
  for (const workload of workloads) {
    const step = await generator.step(WORKLOADS[workload].steps.at(-1));
    record(workload, { ...step, value: WORKLOADS[workload].measure(step, connect) });
  }
  generator.stop();
  await contestant.stop();
}

const results = Object.fromEntries(flags.workloads.map((workload) => [workload, {}]));
for (const [sessionName, makeSession] of Object.entries(SESSIONS)) {
  const workloads = flags.workloads.filter((name) => WORKLOADS[name].session === sessionName);
  const session = makeSession(flags.users);
  const names = ["fanwire", ...(session.isOursOnly ? [] : peers)];
  for (let pair = 1; workloads.length > 0 && pair <= flags.pairs; pair++) {
    // Whoever went last goes first, so that the order favours nobody.
    for (const name of pair % 2 ? names : [...names].reverse()) {
      await runSession(name, session, workloads, (workload, run) => {
        (results[workload][name] ??= []).push(run);
        console.error(
          `${workload} ${pair}: ${TITLES[name]} ${WORKLOADS[workload].format(run.value)}`,
        );
      });
    }
  }
}

const method = `${flags.users} users, ${flags.seconds} s of load, medians of ${flags.pairs}`;
publish(flags.out, "compare.md", [
  `${method}, store: ${flags.store}, on ${machine()}.`,
  summaryTable(results, peers),
  detailTable(results),
]);
save(flags.out, "compare.svg", chart(results));
save(flags.out, "compare.json", JSON.stringify(results));

const ours = Object.values(results).flatMap(({ fanwire }) => fanwire);
if (ours.some(({ lost, wrong }) => lost !== 0 || wrong !== 0)) {
  console.error("fanwire lost an event or gave a wrong answer");
  process.exitCode = 1;
}
