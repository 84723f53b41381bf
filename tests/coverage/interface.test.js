// Every method, event, flag and error reason is in the manual, and some test has exercised it.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, httpRequest, runCommand, startServer } from "../support/harness.js";

function readAll(folder, ending) {
  const names = readdirSync(folder).filter((name) => name.endsWith(ending));
  return names.map((name) => readFileSync(join(folder, name), "utf8")).join("\n");
}

const matches = (text, pattern) => [...new Set([...text.matchAll(pattern)].map(([, it]) => it))];

const isWholeRun = process.env.FANWIRE_TEST_WHOLE_RUN;
// Read before this file adds its own.
const seen = new Set(
  isWholeRun ? readAll(process.env.FANWIRE_TEST_RECORD, ".log").split("\n") : [],
);

const server = await startServer();
const openrpc = JSON.parse((await httpRequest(`${server.url}/openrpc.json`)).text);
await server.stop();
const help = (await runCommand(["--help"])).stdout;
const live = readAll(join(ROOT, "server/domain/live"), ".c");

const names = {
  method: openrpc.methods.map(({ name }) => name),
  reason: Object.keys(openrpc.components.errors),
  // Stored events are named by a switch on their kind, and the others where they are written.
  event: matches(live, /(?:event_begin_message\(\w+, |case '\w':\s+return )"(\w+)"/g),
  flag: matches(help, /^ {2}--([a-z-]+)/gm),
  env: matches(help, /^ {2}(FANWIRE_\w+)/gm),
};

const manual = readAll(join(ROOT, "docs"), ".md");
const configuration = readFileSync(join(ROOT, "docs/configuration.md"), "utf8");
const wordsAsCode = new Set(
  matches(manual.replace(/```.*?```/gs, ""), /`([^`]+)`/g).flatMap((code) => code.split(/\W+/)),
);
const flagRows = matches(configuration.replace(/^(?!\| `--).*$/gm, ""), /`--([a-z-]+)/g);

function isDocumented(kind, name) {
  return kind === "flag" ? flagRows.includes(name) : wordsAsCode.has(name);
}

function wasExercised(kind, name) {
  const variable = `FANWIRE_${name.toUpperCase().replaceAll("-", "_")}`;
  return seen.has(`${kind} ${name}`) || (kind === "flag" && seen.has(`env ${variable}`));
}

for (const [kind, all] of Object.entries(names)) {
  const lacking = (holds) => all.filter((name) => !holds(kind, name));
  test(`the manual names every ${kind}`, () => {
    assert.ok(all.length > 0);
    assert.deepEqual(lacking(isDocumented), []);
  });
  test(`a test exercises every ${kind}`, { skip: !isWholeRun && "needs a whole run" }, () => {
    assert.deepEqual(lacking(wasExercised), []);
  });
}

test("every event that a test received was found in the source", { skip: !isWholeRun }, () => {
  const received = matches([...seen].join("\n"), /^event (.*)/gm);
  assert.deepEqual(received.sort(), names.event.sort());
});

test("the manual names every param", () => {
  const params = openrpc.methods.flatMap((method) => method.params.map(({ name }) => name));
  const lacking = params.filter((name) => !wordsAsCode.has(name));
  assert.deepEqual(lacking, []);
});

test("the manual has no flag that the binary lacks, and the same defaults", () => {
  assert.deepEqual(flagRows.sort(), names.flag.sort());
  for (const entry of help.split(/^ {2}(?=\S)/m)) {
    const [, flag, value] = /^(--\S+) .*\(default: (\S+)\)/.exec(entry.replace(/\s+/g, " ")) ?? [];
    const row = configuration.split("\n").find((line) => line.startsWith(`| \`${flag} `));
    assert.ok(!flag || row.includes(`| \`${value}\` |`), `${flag} defaults to ${value}`);
  }
});

test("the manual names every metric", () => {
  const table = readFileSync(join(ROOT, "server/transport/metrics.c"), "utf8");
  const metrics = [
    ...matches(table, /\{GAUGE\((\w+)\)/g),
    ...matches(table, /\{COUNTER\((\w+)\)/g).map((name) => `${name}_total`),
  ];
  assert.ok(metrics.length > 0);
  const lacking = metrics.filter((name) => !wordsAsCode.has(name));
  assert.deepEqual(lacking, []);
});
