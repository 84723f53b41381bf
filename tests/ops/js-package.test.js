// The packed npm package, used from outside the checkout.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { ROOT, runCommand, startServer, temporaryFolder } from "../support/harness.js";

const project = temporaryFolder();
const installed = join(project, "node_modules/fanwire");
const run = (program, ...args) => promisify(execFile)(program, args, { cwd: project });

const packed = await run("npm", "pack", "--json", "--offline", join(ROOT, "packaging/npm"));
const [{ filename, files }] = JSON.parse(packed.stdout);
// Unpacked as npm would, but with the checkout's `ws`, so that no network is needed.
mkdirSync(installed, { recursive: true });
await run("tar", "-xzf", filename, "-C", installed, "--strip-components=1");
symlinkSync(join(ROOT, "node_modules/ws"), join(project, "node_modules/ws"));

test("it holds the client and its types, at the server's version", async () => {
  const paths = files.map(({ path }) => path).sort();
  assert.deepEqual(paths, [
    "README.md",
    "dist/LICENSE",
    "dist/fanwire.d.ts",
    "dist/fanwire.js",
    "package.json",
  ]);
  const { version } = JSON.parse(readFileSync(join(installed, "package.json")));
  assert.ok((await runCommand(["--version"])).stdout.includes(version));
});

test("a Node program hears of a new fan, and ends once its clients are closed", async () => {
  const server = await startServer();
  const program = `
    import { connect } from "fanwire";
    const [url, ...tokens] = process.argv.slice(2);
    const [ada, bob] = tokens.map((token) => connect({ url, token }));
    ada.on("new_fan", ({ user }) => { console.log(user.id); ada.close(); });
    await ada.ready;
    await bob.call("follow", { user: "ada" });
    bob.close();`;
  writeFileSync(join(project, "main.mjs"), program);
  const tokens = [await server.token("ada"), await server.token("bob")];
  const { stdout } = await run(
    "timeout",
    "14",
    process.execPath,
    "main.mjs",
    server.url,
    ...tokens,
  );
  assert.equal(stdout, "bob\n");
  await server.stop();
});

test("TypeScript knows its options and events", async () => {
  const program = `
    import { connect, type Counts } from "fanwire";
    const client = connect({ url: "https://example.com", token: async () => "token" });
    client.on("new_fan", ({ user, fans }) => user.id.repeat(fans));
    client.watch(["1"], (counts: Counts) => counts.mutuals);
    // @ts-expect-error
    client.on("new_fans", () => {});
    // @ts-expect-error
    connect({ token: "token" });`;
  writeFileSync(join(project, "main.mts"), program);
  const tsc = join(ROOT, "node_modules/.bin/tsc");
  const flags = ["--noEmit", "--strict", "--skipDefaultLibCheck", "--module", "nodenext"];
  await run(tsc, ...flags, "main.mts").catch(({ stdout }) => assert.fail(stdout));
});
