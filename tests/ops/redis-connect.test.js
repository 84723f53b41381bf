// The ways to reach a Redis, and the one line that each mistake gets.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { follow } from "../support/graph.js";
import { runCommand, startServer, temporaryFolder } from "../support/harness.js";
import { freePort, startCluster, startRedis, startSentinel } from "../support/redis.js";

const PASSWORD = "s3cret/p@ss:w%rd?";
const ESCAPED = encodeURIComponent(PASSWORD);
const assertKeepsSecret = (text) => assert.doesNotMatch(text, /s3cret/);

async function assertServes(url) {
  const server = await startServer({ store: { url }, flags: ["--log-level", "debug"] });
  const [ada, bob] = [await server.signIn("ada"), await server.signIn("bob")];
  await follow(ada, bob);
  assert.equal((await bob.next("new_fan")).user.id, "ada");
  await server.stop();
  assertKeepsSecret(server.log());
  return server.store;
}

async function assertRefused(url, cause) {
  const args = ["serve", "--listen", "127.0.0.1:0", "--no-tls", "--workers", "2"];
  const env = { FANWIRE_DATA_DIR: temporaryFolder() };
  const { code, stderr } = await runCommand(args, { store: { url }, env });
  assert.ok(code > 0, `it ended with ${code}`);
  assert.match(stderr, /^fanwire: .*\n$/);
  assert.match(stderr, cause);
  assertKeepsSecret(stderr);
}

async function started(context, starting) {
  const redis = await starting;
  context.after(() => redis.stop());
  return redis;
}

function makeCertificate(folder, name, host) {
  const [cert, key] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
  const words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1".split(" ");
  words.push("-subj", `/CN=${name}`, "-out", cert, "-keyout", key);
  if (host) {
    words.push("-CA", join(folder, "ca.crt"), "-CAkey", join(folder, "ca.key"));
    words.push("-addext", `subjectAltName=DNS:${host}`);
  }
  execFileSync("openssl", words, { stdio: "pipe" });
  return { cert, key };
}

describe("a Redis with a password", { concurrency: 4 }, () => {
  const socket = join(temporaryFolder(), "redis.sock");
  let redis, host;
  before(async () => {
    redis = await startRedis({ password: PASSWORD, args: ["--unixsocket", socket] });
    host = `127.0.0.1:${redis.port}`;
  });
  after(() => redis.stop());

  it("takes it percent-encoded", () => assertServes(`redis://:${ESCAPED}@${host}`));

  it("is reached by a Unix socket", () => assertServes(`unix://:${ESCAPED}@${socket}`));

  it("is reached by name, in the database that the URL gives", async () => {
    const store = await assertServes(`redis://:${ESCAPED}@localhost:${redis.port}/3`);
    const key = `${store.prefix}:{bob}:fans`;
    assert.deepEqual(
      [await store.command("EXISTS", key), await redis.command("EXISTS", key)],
      [1, 0],
    );
  });

  it("serves an ACL user with the documented rights", async () => {
    const rights = ["~t*", "&t*", "+@all", "-@dangerous", "+info"];
    await redis.command("ACL", "SETUSER", "app", "on", ">s3cret-too", ...rights);
    await assertServes(`redis://app:s3cret-too@${host}`);
  });

  it("refuses a wrong one", () => assertRefused(`redis://:s3cret@${host}`, /refused the password/));

  it("refuses a URL without one", () => assertRefused(`redis://${host}`, /needs a password/));

  it("refuses a database that it lacks", () =>
    assertRefused(`redis://:${ESCAPED}@${host}/99`, /database/));

  it("does not repeat a URL that cannot be read", () =>
    assertRefused(`redis://:${PASSWORD}@${host}`, /Redis URL/));
});

describe("a Redis with TLS", { concurrency: 4 }, () => {
  const folder = temporaryFolder();
  let redis, port, ca, client;
  before(async () => {
    ca = makeCertificate(folder, "ca").cert;
    client = makeCertificate(folder, "client", "client.invalid");
    const { cert, key } = makeCertificate(folder, "redis", "localhost");
    port = await freePort();
    const files = ["--tls-cert-file", cert, "--tls-key-file", key, "--tls-ca-cert-file", ca];
    redis = await startRedis({ args: ["--tls-port", port, ...files] });
  });
  after(() => redis.stop());

  const url = (host, authority) =>
    `rediss://${host}:${port}?cert=${client.cert}&key=${client.key}` +
    (authority ? `&ca=${authority}` : "");

  it("serves with a private CA and a client certificate", () => assertServes(url("localhost", ca)));

  it("is not trusted without its CA", () => assertRefused(url("localhost"), /not trusted.*\?ca=/));

  it("is not trusted under another name", () =>
    assertRefused(url("127.0.0.1", ca), /another host name/));

  it("names a CA file that is missing", () =>
    assertRefused(url("localhost", join(folder, "absent.crt")), /absent\.crt/));
});

describe("other deployments", { concurrency: 4 }, () => {
  it("says where nothing listens", async () => {
    const port = await freePort();
    await assertRefused(`redis://127.0.0.1:${port}`, new RegExp(`127.0.0.1:${port}.*refused`));
  });

  it("refuses a Redis that may evict keys, and writes nothing", async (context) => {
    const args = ["--maxmemory", "100mb", "--maxmemory-policy", "volatile-lru"];
    const redis = await started(context, startRedis({ args }));
    await assertRefused(redis.url, /noeviction, not volatile-lru/);
    assert.equal(await redis.command("DBSIZE"), 0);
  });

  it("finds the primary through whichever Sentinel answers", async (context) => {
    const options = { password: PASSWORD, sentinelPassword: "s3cret of Sentinel" };
    const { url, nodes, sentinel } = await started(context, startSentinel(options));
    await Promise.all([
      assertServes(url.replace("@", `@127.0.0.1:${await freePort()},`)),
      assertRefused(url.replace("/main", "/other"), /no primary named "other"/),
      assertRefused(url.replace(/\?.*/, ""), /Sentinel at .* needs a password/),
      assertRefused(sentinel.url, /is a Sentinel/),
      assertRefused(nodes[1].url, /is a replica/),
    ]);
  });

  it("finds a Cluster through whichever node answers", async (context) => {
    const cluster = await started(context, startCluster({ password: PASSWORD }));
    await assertServes(cluster.url.replace("@", `@127.0.0.1:${await freePort()},`));
  });
});
