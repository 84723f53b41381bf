import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  BINARY,
  Child,
  httpRequest,
  ROOT,
  temporaryFolder,
  waitFor,
  withDeadline,
} from "../support/harness.js";
import { goTo, startBrowser } from "./browser.js";

const open = await startBrowser();

test("the demo prints the address of a moving dashboard, and leaves nothing behind", async () => {
  const folder = temporaryFolder();
  // A setting of the user's own that the demo must ignore.
  const env = { ...process.env, TMPDIR: folder, FANWIRE_REDIS: `unix://${folder}/absent` };
  const demo = new Child(join(ROOT, "demo/run"), [BINARY], { env, orphanSignal: "TERM" });
  await waitFor(() => /#token=\S+\n/.test(demo.stdout) || demo.status, "the demo's address");
  assert.equal(demo.status, null, demo.stderr);
  const [address] = demo.stdout.match(/http:\/\/127\.0\.0\.1:\d+\/#token=\S+/);

  const page = await open(address);
  await page.locator("canvas").waitFor();
  const fans = async () => Number(await page.locator(".tile dd").first().textContent());
  const first = await waitFor(fans);
  await waitFor(async () => (await fans()) > first, "the count to grow");
  await goTo(page, "Library");
  await page.locator(".books li").nth(11).waitFor();
  await page.close();

  demo.signal("SIGINT");
  assert.equal((await withDeadline(demo.ended, "the demo to end")).code, 0, demo.stderr);
  assert.deepEqual(readdirSync(folder), []);
  await assert.rejects(httpRequest(new URL("/healthz", address).href), { code: "ECONNREFUSED" });
});
