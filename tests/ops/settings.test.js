import assert from "node:assert/strict";
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  API_KEY,
  JWT_SECRET,
  httpRequest,
  runCommand,
  startServer,
  temporaryFolder,
} from "../support/harness.js";
import { startRedis } from "../support/redis.js";

async function serve(t, options) {
  const server = await startServer(options);
  t.after(() => server.stop());
  return server;
}

function secretFile(content) {
  const path = join(temporaryFolder(), "secret");
  writeFileSync(path, content);
  return path;
}

async function allowsOrigin(server, origin) {
  const { headers } = await httpRequest(`${server.url}/api/ping`, {
    method: "OPTIONS",
    headers: { origin, "access-control-request-method": "POST" },
  });
  return headers["access-control-allow-origin"] === origin;
}

test("variables set numbers and lists, and an empty one is unset", async (t) => {
  const env = {
    FANWIRE_MAX_FOLLOWING: "1",
    FANWIRE_ALLOW_ORIGIN: "https://a.test, https://b.test",
    FANWIRE_WEBHOOK_URL: "",
  };
  const server = await serve(t, { limits: true, env });
  const [ada] = await Promise.all(["ada", "bob", "cy"].map((id) => server.signIn(id)));
  await ada.call("follow", { user: "bob" });
  await assert.rejects(ada.call("follow", { user: "cy" }), { reason: "following_limit" });
  assert.ok(await allowsOrigin(server, "https://a.test"));
  assert.ok(await allowsOrigin(server, "https://b.test"));
});

test("a misspelt variable is named, without its value", async (t) => {
  const env = { FANWIRE_JWT_SECRT: JWT_SECRET, FANWIRE_SERVICE_HOST: "of another program" };
  const server = await serve(t, { env });
  assert.deepEqual(server.log().match(/\S+ is not a setting/g), [
    "FANWIRE_JWT_SECRT is not a setting",
  ]);
  assert.ok(!server.log().includes(JWT_SECRET));
});

test("check and export say so when there is no store where they look", async (t) => {
  const server = await serve(t);
  const elsewhere = { url: server.store.url, prefix: `${server.store.prefix}-typo` };
  for (const command of [["check"], ["export", "follows"]]) {
    assert.match(
      (await runCommand(command, { store: elsewhere })).stderr,
      /nothing has been stored/,
    );
    assert.doesNotMatch((await runCommand(command, { store: server.store })).stderr, /nothing has/);
  }
});

test("a flag replaces its variable", async (t) => {
  const server = await serve(t, {
    flags: ["--allow-origin", "https://b.test", "--log-level", "debug", "--prefix", "mine"],
    env: { FANWIRE_ALLOW_ORIGIN: "https://a.test", FANWIRE_LOG_LEVEL: "nonsense" },
  });
  await server.signIn("ada");
  assert.ok(!(await allowsOrigin(server, "https://a.test")));
  assert.ok(await allowsOrigin(server, "https://b.test"));
  assert.match(server.log(), / debug /);
  assert.equal(await server.store.command("EXISTS", "mine:{ada}:user"), 1);
});

test("--no-rate-limits lifts a limit that is also set", async (t) => {
  const server = await serve(t, { flags: ["--max-following", "1"] });
  const [ada] = await Promise.all(["ada", "bob", "cy"].map((id) => server.signIn(id)));
  await ada.call("follow", { user: "bob" });
  assert.equal((await ada.call("follow", { user: "cy" })).changed, true);
});

test("secrets come from files, without their line ending, and stay out of the log", async (t) => {
  const password = "redis-password-for-tests";
  const redis = await startRedis({ password });
  const env = {
    FANWIRE_REDIS: undefined,
    FANWIRE_REDIS_FILE: secretFile(`${redis.url}\n`),
    FANWIRE_API_KEY: undefined,
    FANWIRE_API_KEY_FILE: secretFile(`${API_KEY}\r\n`),
    FANWIRE_JWT_SECRET: undefined,
    FANWIRE_JWT_SECRET_FILE: secretFile(JWT_SECRET),
  };
  const flags = ["--log-level", "debug"];
  const server = await serve(t, { store: { url: redis.url }, env, flags });
  t.after(() => redis.stop());
  await server.signIn("ada");
  assert.equal((await server.api("user", { user: "ada" })).status, 200);
  assert.equal(await redis.command("EXISTS", `${server.store.prefix}:{ada}:user`), 1);
  for (const secret of [password, API_KEY, JWT_SECRET]) {
    assert.ok(!server.log().includes(secret));
  }
});

test("the data directory is the flag's, systemd's, XDG's or the home's, in that order", async () => {
  const base = temporaryFolder();
  const at = (name) => join(base, name);
  const home = { HOME: at("home"), XDG_STATE_HOME: "not/absolute", STATE_DIRECTORY: undefined };
  const xdg = { ...home, XDG_STATE_HOME: at("xdg") };
  const systemd = { ...xdg, STATE_DIRECTORY: `${at("unit")}:${at("second")}` };
  const cases = [
    [["--data-dir", at("named")], systemd, "named"],
    [[], systemd, "unit"],
    [[], xdg, "xdg/fanwire"],
    [[], home, "home/.local/state/fanwire"],
  ];
  for (const [flags, env, expected] of cases) {
    // A variable of `serve` must not trouble another command.
    const options = { env: { ...env, FANWIRE_WORKERS: "many" }, cwd: base };
    const { code, stderr } = await runCommand(["check", ...flags], options);
    assert.equal(code, 0, stderr);
    assert.equal(statSync(at(expected)).mode & 0o777, 0o700);
  }
});
