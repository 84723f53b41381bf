// The driver of `bench/lists`.
/* global document, scrollTo */
import assert from "node:assert/strict";
import { launchChromium } from "../../tests/support/chromium.js";
import { runCommand, startServer } from "../../tests/support/harness.js";
import { startRedis } from "../../tests/support/redis.js";
import { OUT_FLAG, duration, machine, median, publish, table } from "./figures.js";
import { readFlags } from "./flags.js";

const ROWS = ".list-page .row";
const FIRST_FOLLOW_MS = 1_700_000_000_000;

const flags = readFlags("Opens an account's fans in Chromium, and scrolls through them.", {
  small: { help: "Fans of the small account", value: 2000 },
  large: { help: "Fans of the large account", value: 1_000_000 },
  pages: { help: "Pages to scroll", value: 30 },
  out: OUT_FLAG,
});

/** How long `act` takes to put more rows on the page, in µs. */
async function timeRows(page, act) {
  const before = await page.locator(ROWS).count();
  const start = performance.now();
  await act();
  await page.waitForFunction(
    ([rows, count]) => document.querySelectorAll(rows).length > count,
    [ROWS, before],
  );
  return (performance.now() - start) * 1000;
}

async function measure(browser, fans) {
  const redis = await startRedis();
  const server = await startServer({ store: { url: redis.url } });
  const follows = Array.from({ length: fans }, (_, fan) => `${fan},star,${FIRST_FOLLOW_MS + fan}`);
  const input = ["follower,followed,time", ...follows].join("\n");
  const { code, stderr } = await runCommand(["import", "follows", "-"], {
    store: server.store,
    input,
    timeout: 600_000,
  });
  assert.equal(code, 0, stderr);

  const page = await browser.newPage();
  const token = await server.token("star");
  const first = await timeRows(page, () => page.goto(`${server.url}/#token=${token}`));
  const later = [];
  while (later.length < flags.pages) {
    later.push(await timeRows(page, () => page.evaluate(() => scrollTo(0, 1e9))));
  }
  await page.close();
  await server.stop();
  await redis.stop();
  return [fans.toLocaleString("en"), ...[first, median(later), Math.max(...later)].map(duration)];
}

const browser = await launchChromium();
const rows = [await measure(browser, flags.small), await measure(browser, flags.large)];
await browser.close();
publish(flags.out, "lists.md", [
  `Headless Chromium, ${flags.pages} pages, on ${machine()}.`,
  table(["Fans", "From opening to the first rows", "A further page", "The slowest"], rows),
]);
