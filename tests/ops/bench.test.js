// Keeps the benchmark working. The sizes are far too small to measure anything.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { BINARY, Child, ROOT, temporaryFolder, withDeadline } from "../support/harness.js";

it("the load generator gets every answer and event that it expects", async () => {
  const out = temporaryFolder();
  const workloads = ["follow", "page", "dashboards", "announce", "burst"];
  const flags = { workloads, users: 30, seconds: 0.2, pairs: 1, out };
  const args = ["--alone", ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`)];
  const env = { ...process.env, FANWIRE_BIN: BINARY };
  const run = new Child(join(ROOT, "bench/run"), args, { env, orphanSignal: "TERM" });
  const { code } = await withDeadline(run.ended, () => `bench/run:\n${run.stderr}`, 120_000);
  assert.equal(code, 0, run.stderr);
  const results = JSON.parse(readFileSync(join(out, "compare.json"), "utf8"));
  for (const workload of workloads) {
    const [{ operations, lost, wrong }] = results[workload].fanwire;
    assert.deepEqual([operations > 0, lost, wrong], [true, 0, 0], workload);
  }
});
