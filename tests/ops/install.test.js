import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { BINARY, ROOT, temporaryFolder } from "../support/harness.js";

const prefix = temporaryFolder();
const output = (program, ...args) => execFileSync(program, args, { cwd: prefix }).toString();

test("cmake --install gives a binary, with its man page and completion", () => {
  output("cmake", "--install", dirname(BINARY), "--prefix", prefix);
  const installed = (path) => readFileSync(join(prefix, path), "utf8");
  const fanwire = (...args) => output(join(prefix, "bin/fanwire"), ...args);
  assert.equal(installed("share/man/man1/fanwire.1"), fanwire("manual"));
  assert.equal(
    installed("share/bash-completion/completions/fanwire"),
    fanwire("completion", "bash"),
  );
  assert.match(installed("lib/systemd/system/fanwire.service"), /^ExecStart=fanwire serve$/m);
});

test("the changelog and the npm package have the binary's version", () => {
  const version = output(BINARY, "--version").trim().split(" ")[1];
  const read = (path) => readFileSync(join(ROOT, path), "utf8");
  assert.equal(/^## (\S+)/m.exec(read("CHANGELOG.md"))[1], version);
  assert.equal(JSON.parse(read("packaging/npm/package.json")).version, version);
});
