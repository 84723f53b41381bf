import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runCommand, temporaryFolder } from "../support/harness.js";

const folder = temporaryFolder();
const SECRET = "hunter2";

function file(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

async function output(...args) {
  const { code, stdout, stderr } = await runCommand(args);
  assert.deepEqual({ code, stderr }, { code: 0, stderr: "" });
  return stdout;
}

const flagsIn = (text) => new Set(text.match(/--[a-z][a-z-]+/g));

test("--version and --help answer on standard output", async () => {
  assert.match(await output("--version"), /^fanwire \d+\.\d+\.\d+\n$/);
  const help = await output("--help");
  assert.equal(await output("help"), help);
  assert.deepEqual(
    help.split("\n").filter((line) => line.length > 80),
    [],
  );
  const ofImport = flagsIn(await output("import", "-h"));
  assert.ok(ofImport.has("--columns") && ofImport.has("--redis") && !ofImport.has("--listen"));
});

test("the man page is clean roff, and names the same flags as --help", async () => {
  const input = await output("manual");
  assert.equal(execFileSync("sh", ["-c", "groff -man -ww -z 2>&1"], { input }).toString(), "");
  assert.deepEqual(flagsIn(input.replaceAll("\\-", "-")), flagsIn(await output("--help")));
});

test("bash completes commands, subjects, flags and choices", async () => {
  const script = await output("completion", "bash");
  function complete(...words) {
    const probe = `COMP_WORDS=(fanwire "$@"); COMP_CWORD=$#
      _fanwire fanwire "\${COMP_WORDS[-1]}" "\${COMP_WORDS[-2]}"; echo -n "\${COMPREPLY[*]}"`;
    return execFileSync("bash", ["-c", script + probe, "bash", ...words], {
      cwd: folder,
    }).toString();
  }
  file("edges.csv", "");
  assert.equal(complete("se"), "serve");
  assert.equal(complete("export", "user"), "users user");
  assert.equal(complete("import", "follows", "ed"), "edges.csv");
  assert.equal(complete("serve", "--tls"), "--tls-cert --tls-key");
  assert.equal(complete("check", "--tls"), "");
  assert.equal(complete("check", "--log-level", "d"), "debug");
});

test("zsh and fish are told of every flag", async () => {
  const zsh = await output("completion", "zsh");
  const fish = await output("completion", "fish");
  for (const flag of flagsIn(await output("--help"))) {
    assert.ok(zsh.includes(flag) && fish.includes(`-l ${flag.slice(2)}`), flag);
  }
});

const MISUSES = [
  ["", /name a command/],
  ["srve", /unknown command 'srve'/],
  ["serve now", /takes only flags/],
  ["import", /needs one of: follows users/],
  ["completion tcsh", /bash zsh fish/],
  ["serve -x", /unknown flag -x/],
  [`serve --password=${SECRET}`, /unknown flag --password;/],
  ["serve --listen", /--listen needs a value/],
  ["serve --listen=", /--listen is empty/],
  ["serve --no-tls=1", /--no-tls takes no value/],
  ["serve --repair", /--repair is not a flag of 'serve'/],
  ["serve --workers 0", /--workers must be a whole number from 1 to/],
  ["serve --workers 2x", /not '2x'/],
  ["serve --max-following 99999999999999999999", /--max-following must be/],
  ["serve --log-level loud", /--log-level must be/],
  ["check --prefix a{b}", /--prefix must be/],
  ["serve --tls-cert cert.pem", /--tls-cert and --tls-key go together/],
  ["serve --tls-cert cert.pem --tls-key key.pem --no-tls", /contradict/],
  ["serve --jwt-jwks keys.json --jwt-issuer app", /needs --jwt-issuer and --jwt-audience/],
  ["serve --jwt-issuer app", /need --jwt-jwks or FANWIRE_JWT_SECRET/],
  ["serve --webhook-url http://127.0.0.1:1/", /--webhook-url needs FANWIRE_WEBHOOK_SECRET/],
  ["serve --profile-url http://127.0.0.1:1/", /--profile-url needs FANWIRE_WEBHOOK_SECRET/],
  [`serve --api-key ${SECRET}`, /set FANWIRE_API_KEY or FANWIRE_API_KEY_FILE/],
  [`check --redis redis://:${SECRET}@127.0.0.1:1`, /FANWIRE_REDIS, or .* FANWIRE_REDIS_FILE/],
  [
    `check --redis redis+sentinel://127.0.0.1:1/main?sentinel_password=${SECRET}`,
    /FANWIRE_REDIS_FILE/,
  ],
  [`import redis redis://app:${SECRET}@127.0.0.1:1`, /FANWIRE_SOURCE_REDIS/],
  ["serve", /FANWIRE_WORKERS must be/, { FANWIRE_WORKERS: "many" }],
  ["serve", /FANWIRE_NO_TLS must be true or false/, { FANWIRE_NO_TLS: "maybe" }],
  ["serve", /FANWIRE_JWT_SECRET is too short/, { FANWIRE_JWT_SECRET: SECRET }],
  ["serve", /FANWIRE_API_KEY_FILE is too short/, { FANWIRE_API_KEY_FILE: file("short", SECRET) }],
  ["serve", /FANWIRE_JWT_SECRET_FILE is empty/, { FANWIRE_JWT_SECRET_FILE: file("empty", "\n") }],
  ["serve", /not a short text/, { FANWIRE_API_KEY_FILE: file("long", "x".repeat(5000)) }],
  ["serve", /No such file/, { FANWIRE_WEBHOOK_SECRET_FILE: join(folder, "absent") }],
  ["check", /not both/, { FANWIRE_REDIS: "redis://127.0.0.1:1", FANWIRE_REDIS_FILE: folder }],
];

for (const [line, cause, env] of MISUSES) {
  test(`wrong usage is one line and exit 2: ${cause.source}`, async () => {
    const args = line.split(" ").filter(Boolean);
    const { code, stdout, stderr } = await runCommand(args, { store: { dataDir: folder }, env });
    assert.match(stderr, /^fanwire: .*\n$/);
    assert.match(stderr, cause);
    assert.ok(!stderr.includes(SECRET), "a secret is not repeated");
    assert.deepEqual({ code, stdout }, { code: 2, stdout: "" });
  });
}
