import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { BINARY, ROOT, httpRequest, startServer, temporaryFolder } from "../support/harness.js";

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

test("the installed binary serves the web client, and a follow", async (t) => {
  const server = await startServer({ command: [join(prefix, "bin/fanwire")] });
  t.after(() => server.stop());
  assert.match((await httpRequest(server.url)).text, /<html/);
  const [ada, bob] = await Promise.all([server.signIn("ada"), server.signIn("bob")]);
  await ada.call("follow", { user: "bob" });
  assert.equal((await bob.next("new_fan")).user.id, "ada");
});

test("the .deb holds the binary, and depends on what it links and what it runs", () => {
  output("cpack", "--config", join(dirname(BINARY), "CPackConfig.cmake"), "-B", prefix);
  const deb = readdirSync(prefix).find((name) => name.endsWith(".deb"));
  assert.match(output("dpkg-deb", "--contents", deb), /^-rwxr-xr-x .* \.\/usr\/bin\/fanwire$/m);
  const depends = output("dpkg-deb", "--field", deb, "Depends");
  const linked = [/\blibwebsockets\d/, /\blibhiredis/, /\blibssl/];
  for (const name of [...linked, /libwebsockets-evlib-uv/, /redis-server \(>= 5:7/, /adduser/]) {
    assert.match(depends, name);
  }
});

test("the changelog and the npm package have the binary's version", () => {
  const version = output(BINARY, "--version").trim().split(" ")[1];
  const read = (path) => readFileSync(join(ROOT, path), "utf8");
  assert.equal(/^## (\S+)/m.exec(read("CHANGELOG.md"))[1], version);
  assert.equal(JSON.parse(read("packaging/npm/package.json")).version, version);
});
