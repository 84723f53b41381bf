// Certificates, their reload, and what the handshake agrees to.
import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { copyFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openStore, runCommand, startServer, temporaryFolder } from "../support/harness.js";
import { waitFor } from "../support/harness.js";
import { makeCertificate, openWire, requestText, runProgram, workerPids } from "../support/wire.js";

const fingerprintOf = (path) => new X509Certificate(readFileSync(path)).fingerprint256;

async function handshake(server, options) {
  const wire = await openWire(server.url, options);
  const { socket } = wire;
  const facts = {
    fingerprint: socket.getPeerCertificate().fingerprint256,
    isResumed: socket.isSessionReused(),
    alpn: socket.alpnProtocol,
    session: socket.getSession(),
  };
  socket.on("session", (session) => (facts.session = session));
  await wire.write(requestText("GET", "/healthz", { connection: "close" }));
  await wire.closed();
  assert.deepEqual(wire.statuses, [200]);
  return facts;
}

test("the self-signed pair is made once, and its key is private", async () => {
  const folder = join(temporaryFolder(), "not/there/yet");
  const fingerprints = new Set();
  for (let start = 0; start < 2; start++) {
    const server = await startServer({ tls: true, env: { FANWIRE_DATA_DIR: folder } });
    const ca = readFileSync(join(folder, "tls-cert.pem"));
    const verified = { ca, rejectUnauthorized: true, servername: "localhost" };
    fingerprints.add((await handshake(server, verified)).fingerprint);
    await server.stop();
  }
  assert.equal(fingerprints.size, 1);
  assert.equal(statSync(join(folder, "tls-key.pem")).mode & 0o777, 0o600);
});

test("each kind of bad pair is one line that names the cause", async () => {
  const [{ cert, key, folder }, other] = [await makeCertificate(), await makeCertificate()];
  const locked = join(folder, "locked.pem");
  await runProgram("openssl", [
    "pkey",
    "-in",
    key,
    "-aes128",
    "-passout",
    "pass:x",
    "-out",
    locked,
  ]);
  const store = await openStore();
  for (const [certPath, keyPath, cause] of [
    [cert, other.key, /does not match/],
    [join(folder, "absent.pem"), key, /absent\.pem: No such file/],
    [key, key, /certificate .*must be a PEM certificate/],
    [cert, locked, /no passphrase/],
  ]) {
    const flags = ["--listen", "127.0.0.1:0", "--tls-cert", certPath, "--tls-key", keyPath];
    const { code, stderr } = await runCommand(["serve", ...flags], { store });
    assert.equal(code, 1);
    assert.match(stderr, /^fanwire: .*\n$/);
    assert.match(stderr, cause);
  }
});

test("handshakes", async (t) => {
  const server = await startServer({ tls: true, workers: 2 });
  t.after(() => server.stop());

  await t.test("agree to HTTP/1.1 and modern cryptography only", async () => {
    const { alpn } = await handshake(server, { ALPNProtocols: ["h2", "http/1.1"] });
    assert.equal(alpn, "http/1.1");
    await handshake(server, { ecdhCurve: "P-256" });
    for (const weak of [
      { minVersion: "TLSv1", maxVersion: "TLSv1.1", ciphers: "DEFAULT@SECLEVEL=0" },
      { maxVersion: "TLSv1.2", ciphers: "ECDHE-ECDSA-AES128-SHA" },
      { ecdhCurve: "P-521" },
    ]) {
      await assert.rejects(handshake(server, weak), /alert/);
    }
  });

  for (const maxVersion of ["TLSv1.2", "TLSv1.3"]) {
    await t.test(`resume on any worker with ${maxVersion}`, async () => {
      const { session } = await handshake(server, { maxVersion });
      for (let attempt = 0; attempt < 16; attempt++) {
        assert.ok((await handshake(server, { maxVersion, session })).isResumed);
      }
    });
  }
});

test("SIGHUP takes a good pair, keeps the old one over a bad one, and drops nobody", async (t) => {
  const { cert, key, flags } = await makeCertificate();
  const server = await startServer({ tls: true, workers: 2, flags });
  t.after(() => server.stop());
  const ada = await server.signIn("ada");
  const reload = async (message, lines) => {
    process.kill(server.pid, "SIGHUP");
    await waitFor(() => server.log().split(message).length === lines + 1);
  };
  const assertServes = async (fingerprint) => {
    for (let attempt = 0; attempt < 8; attempt++) {
      assert.equal((await handshake(server)).fingerprint, fingerprint);
    }
  };

  const original = fingerprintOf(cert);
  copyFileSync((await makeCertificate()).cert, cert);
  await reload("does not match", 2);
  writeFileSync(cert, "");
  await reload("keeping the old certificate", 4);
  await assertServes(original);

  // Another type of key, which OpenSSL would hold beside the old one.
  const rsa = ["req", "-x509", "-newkey", "rsa:2048", "-noenc", "-subj", "/CN=renewed"];
  await runProgram("openssl", [...rsa, "-keyout", key, "-out", cert]);
  await reload("reloaded the certificate", 2);
  await assertServes(fingerprintOf(cert));
  await ada.call("ping");

  workerPids(server).forEach((pid) => process.kill(pid, "SIGKILL"));
  await waitFor(() => server.log().split("is ready").length === 3);
  await assertServes(fingerprintOf(cert));
});
