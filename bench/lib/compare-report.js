// The tables and chart of `bench/run`. `results[workload][contestant]` has one entry for each pair:
// the step's figures, with the workload's own as `value`.
import { drawChart } from "./chart.js";
import { TITLES } from "./contestants.js";
import { duration, median, round, table } from "./figures.js";
import { WORKLOADS } from "./workloads.js";

const medianOf = (runs, read) => median(runs.map(read));
const valueOf = (runs) => medianOf(runs, ({ value }) => value);
const total = (runs, field) => runs.reduce((sum, run) => sum + run[field], 0);

/** Taken within each pair, so that a drift in the machine's speed cancels. */
function ratio(theirs, ours) {
  const ratios = theirs.map(({ value }, pair) => value / ours[pair].value);
  const [middle, least, most] = [median(ratios), Math.min(...ratios), Math.max(...ratios)];
  const spread = ratios.length > 1 ? ` (${round(least)} to ${round(most)})` : "";
  return `${round(middle)}×${spread}`;
}

export function summaryTable(results, peers) {
  const names = ["fanwire", ...peers];
  const rows = Object.entries(results).map(([workload, runs]) => [
    WORKLOADS[workload].title,
    ...names.map((name) => (runs[name] ? WORKLOADS[workload].format(valueOf(runs[name])) : "")),
    ...peers.map((peer) => (runs[peer] ? ratio(runs[peer], runs.fanwire) : "")),
  ]);
  const ratios = peers.map((peer) => `${TITLES[peer]} ÷ fanwire`);
  return table(["Workload", ...names.map((name) => TITLES[name]), ...ratios], rows);
}

function detailCells(runs) {
  const forEach = (field) => duration(medianOf(runs, (run) => run[field] / run.operations));
  const percentiles = (name) =>
    total(runs, `${name}_p99_us`) === 0
      ? ""
      : ["p50", "p99"]
          .map((p) => duration(medianOf(runs, (run) => run[`${name}_${p}_us`])))
          .join(" / ");
  return [
    round(medianOf(runs, (run) => (run.operations * 1e6) / run.elapsed_us)),
    ...["server_us", "redis_us", "generator_us"].map(forEach),
    ...["latency", "age"].map(percentiles),
    ...["lost", "wrong"].map((field) => total(runs, field)),
  ];
}

export function detailTable(results) {
  const rows = Object.entries(results).flatMap(([workload, byName]) =>
    Object.entries(byName)
      .filter(([, runs]) => total(runs, "operations") > 0)
      .map(([name, runs]) => [workload, TITLES[name], ...detailCells(runs)]),
  );
  const costs = ["Server CPU", "Redis CPU", "Generator CPU"];
  const delays = ["Answer p50 / p99", "Event age p50 / p99"];
  return table(["Workload", "Server", "Per second", ...costs, ...delays, "Lost", "Wrong"], rows);
}

export function chart(results) {
  const groups = Object.entries(results).map(([workload, byName]) => {
    const { title, format } = WORKLOADS[workload];
    const bar = ([name, runs]) => ({
      name: TITLES[name],
      value: valueOf(runs),
      label: format(valueOf(runs)),
    });
    return { title, bars: Object.entries(byName).map(bar) };
  });
  return drawChart(
    "CPU time of server plus Redis, unless named otherwise. Shorter is better.",
    groups,
  );
}
