// Fans over time: the server's history up to now, then the live counts as they come.
import { fill, h, whileShown } from "./dom.js";
import { DAY, displayName, formatNumber, HOUR, MINUTE, plural } from "./format.js";
import { failure } from "./states.js";
import { every } from "./timing.js";

/** @typedef {import("../fanwire.js").Client} Client */
/** @typedef {import("../app/app.js").Account} Account */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {keyof typeof STEPS} Step */

const STEPS = {
  minute: { ms: MINUTE, shown: HOUR },
  hour: { ms: HOUR, shown: 2 * DAY },
  day: { ms: DAY, shown: 30 * DAY },
};
const LIVE_POINTS_PER_STEP = 60;
const REDRAW_MS = 1000;
const RETRY_MS = 5000;
const TICK_GAPS = [
  ...[5, 15, 30].map((seconds) => seconds * 1000),
  ...[1, 2, 5, 10, 20].map((minutes) => minutes * MINUTE),
  ...[1, 3, 6, 12].map((hours) => hours * HOUR),
  ...[1, 2, 7, 14].map((days) => days * DAY),
];

/** @type {Promise<typeof import("chart.js").Chart> | undefined} */
let library;

/** Chart.js is larger than the rest of the client, so only pages with a chart load it. */
function loadLibrary() {
  library ??= new Promise((resolve, reject) => {
    const onload = () => resolve(/** @type {any} */ (window).Chart);
    const onerror = () => ((library = undefined), reject(new Error("the chart is unavailable")));
    document.head.append(h("script", { src: "vendor/chart.js", onload, onerror }));
  });
  return library;
}

/** @param {Client} client @param {Account} account @param {Step} step @returns {Promise<Point[]>} */
async function loadPoints(client, account, step) {
  /** @type {{items: Array<{at: number, fans: number}>}} */
  const { items } = await client.call("history", { user: account.id, step });
  const now = Date.now();
  const points = items.map(({ at, fans }) => ({ x: Math.min(at + STEPS[step].ms, now), y: fans }));
  // The steps before an account existed would squeeze its short life into the right edge.
  const isYoung = points.length > 0 && points[0].x < account.created && account.created < now;
  return isYoung
    ? [{ x: account.created, y: 0 }, ...points.filter(({ x }) => x > account.created)]
    : points;
}

/** Moves the line's end to now, and leaves a point behind often enough. */
function extend(/** @type {Point[]} */ points, /** @type {number} */ y, /** @type {Step} */ step) {
  const x = Date.now();
  const { ms, shown } = STEPS[step];
  const [before, last] = points.slice(-2);
  if (last && last.x - before.x < ms / LIVE_POINTS_PER_STEP) {
    points.pop();
  }
  points.push({ x, y });
  while (points[0].x < x - shown) {
    points.shift();
  }
}

/** Ticks on round local times. @param {import("chart.js").Scale} scale */
function placeTicks(scale) {
  const room = Math.max(2, scale.chart.width / 120);
  const gap = TICK_GAPS.find((ms) => (scale.max - scale.min) / ms <= room) ?? 30 * DAY;
  const zone = new Date().getTimezoneOffset() * MINUTE;
  scale.ticks = [];
  for (let at = Math.ceil((scale.min - zone) / gap) * gap + zone; at <= scale.max; at += gap) {
    scale.ticks.push({ value: at });
  }
}

/** @param {number} at @param {number} span */
function tickLabel(at, span) {
  /** @type {Intl.DateTimeFormatOptions} */
  const parts =
    span > 3 * DAY
      ? { month: "short", day: "numeric" }
      : span > DAY / 2
        ? { weekday: "short", hour: "numeric" }
        : { timeStyle: span > 5 * MINUTE ? "short" : "medium" };
  return new Date(at).toLocaleString(undefined, parts);
}

/** @param {(name: string) => string} color @returns {import("chart.js").ChartOptions<"line">} */
function chartOptions(color) {
  const font = { family: getComputedStyle(document.body).fontFamily };
  const quiet = () => color("quiet");
  return {
    animation: false,
    parsing: false,
    maintainAspectRatio: false,
    interaction: { mode: "nearest", axis: "x", intersect: false },
    elements: { point: { radius: 0 }, line: { borderWidth: 2.5, borderJoinStyle: "round" } },
    plugins: {
      legend: { display: false },
      tooltip: { callbacks: { title: ([{ parsed }]) => new Date(parsed.x).toLocaleString() } },
    },
    scales: {
      x: {
        type: "linear",
        bounds: "data",
        grid: { display: false, drawBorder: false },
        afterBuildTicks: placeTicks,
        ticks: {
          font,
          color: quiet,
          maxRotation: 0,
          align: "inner",
          callback(at) {
            return tickLabel(Number(at), this.max - this.min);
          },
        },
      },
      y: {
        suggestedMax: 4,
        grid: { color: () => color("line"), drawBorder: false },
        ticks: { font, color: quiet, precision: 0, maxTicksLimit: 6 },
      },
    },
  };
}

/**
 * @param {HTMLElement} frame
 * @param {{client: Client, accounts: Account[], step: Step}} subject
 * @param {AbortSignal} signal
 */
async function draw(frame, { client, accounts, step }, signal) {
  const [Chart, ...lines] = await Promise.all([
    loadLibrary(),
    ...accounts.map((account) => loadPoints(client, account, step)),
  ]);
  if (signal.aborted) {
    return;
  }
  const canvas = h("canvas", { role: "img" });
  const color = (/** @type {string} */ name) =>
    getComputedStyle(frame).getPropertyValue(`--${name}`).trim();
  const datasets = lines.map((data, index) => ({
    data,
    label: displayName(accounts[index]),
    borderColor: () => color(`series-${index % 6}`),
    backgroundColor: () => color("series-fill"),
    fill: index === 0 && "start",
  }));
  fill(frame, canvas);
  const chart = new Chart(canvas, {
    type: "line",
    data: { datasets },
    options: chartOptions(color),
  });
  const latest = new Map(accounts.map(({ id }, index) => [id, lines[index].at(-1)?.y ?? 0]));
  function redraw() {
    accounts.forEach(({ id }, index) => extend(lines[index], latest.get(id) ?? 0, step));
    const summaries = datasets.map(
      ({ label, data }) =>
        `${label} went from ${formatNumber(data[0].y)} to ${plural(data[data.length - 1].y, "fan")}`,
    );
    canvas.ariaLabel = `Fans by ${step}. ${summaries.join(". ")}`;
    chart.update();
  }
  redraw();
  client.watch([...latest.keys()], ({ id, fans }) => latest.set(id, fans), { signal });
  every(REDRAW_MS, () => client.state === "live" && redraw(), signal);
  const darkness = matchMedia("(prefers-color-scheme: dark)");
  darkness.addEventListener("change", () => chart.update(), { signal });
  signal.addEventListener("abort", () => chart.destroy());
}

/** @param {Client} client @param {Account[]} accounts @param {Step} step */
export function fanChart(client, accounts, step) {
  const frame = h("div", { class: "chart" });
  const element = h("div", { class: "chart-slot" });
  /** @param {AbortSignal} signal */
  function start(signal) {
    draw(frame, { client, accounts, step }, signal).catch((error) => {
      if (signal.aborted) {
        return;
      }
      fill(frame, failure(error, restart));
      // Nobody stands at a wall screen to press the button.
      if (error.isTemporary) {
        every(RETRY_MS, restart, signal);
      }
    });
    // What happened while the link was down or the tab hidden is only in the server's history.
    client.on("state", (state) => state === "live" && restart(), { signal });
    document.addEventListener("visibilitychange", () => document.hidden || restart(), { signal });
  }
  const restart = () => fill(element, whileShown(start, frame));
  return restart();
}
