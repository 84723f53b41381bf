// What an import shows on a terminal, and the memory that it takes.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BINARY, openStore, runCommand, temporaryFolder } from "../support/harness.js";
import { times } from "../support/scene.js";
import { summaryOf } from "../support/stored.js";

const ERASE_LINE = "\r\x1B[K";
const ON_TERMINAL = "import pty, sys; pty.spawn(sys.argv[1:])";
const WITH_PEAK_KIB = `import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)`;

const under = (python) => ["python3", "-c", python, BINARY];

async function importFollows(text, options) {
  const file = join(temporaryFolder(), "follows.csv");
  writeFileSync(file, text);
  return runCommand(["import", "follows", file], { store: await openStore(), ...options });
}

test("progress shows on a terminal, is erased before the summary, and stays out of logs", async () => {
  const text = "ada,bob\nbob,ada\n";
  const lines = (await importFollows(text, { command: under(ON_TERMINAL) })).stdout.split(
    ERASE_LINE,
  );
  assert.ok(lines.includes("reading the file") && lines.includes("1 of 2 rows (50%)"), `${lines}`);
  assert.match(lines.at(-1), /^2 rows: 2 imported/);
  assert.equal((await importFollows(text)).stderr, "");
});

test("a file five times as large takes no more memory", async () => {
  // Long ids make each row that is kept show, and few of them keep the cache of users small.
  const id = (kind, number) => `${kind}${number}`.padEnd(120, "x");
  const peakMib = async (rows) => {
    const text = times(rows, (n) => `${id("a", n % 300)},${id("b", Math.floor(n / 300))}\n`);
    const result = await importFollows(text.join(""), {
      command: under(WITH_PEAK_KIB),
      // The sanitizer would hold freed memory back.
      env: { ASAN_OPTIONS: "quarantine_size_mb=0" },
    });
    assert.equal(summaryOf(result).imported, rows);
    return Number(result.stderr) / 1024;
  };
  const [small, large] = [await peakMib(16_000), await peakMib(80_000)];
  // The further rows are 15 MiB.
  assert.ok(large - small < 7, `${small} MiB, then ${large} MiB`);
});
