import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { SignJWT, exportJWK, exportSPKI, generateKeyPair } from "jose";
import { startMock } from "../support/app-mock.js";
import { startServer, temporaryFolder, waitFor } from "../support/harness.js";

const INVALID = { code: 401, reason: "invalid_token" };

async function makeKey(alg, kid) {
  const { publicKey, privateKey } = await generateKeyPair(alg);
  const sign = (header = {}, key = privateKey) =>
    new SignJWT({ sub: "ada", iss: "provider", aud: "fans" })
      .setProtectedHeader({ alg, kid, ...header })
      .setExpirationTime("1h")
      .sign(key);
  return { publicKey, jwk: { ...(await exportJWK(publicKey)), kid }, sign };
}

const [rsa, ec, next] = await Promise.all([
  makeKey("RS256", "rsa"),
  makeKey("ES256", "ec"),
  makeKey("ES256", "next"),
]);

async function serveWith(t, jwks) {
  const flags = ["--jwt-jwks", jwks, "--jwt-issuer", "provider", "--jwt-audience", "fans"];
  const server = await startServer({ flags, env: { FANWIRE_JWT_SECRET: undefined } });
  t.after(() => server.stop());
  return async (token) => server.authenticate(await token);
}

function writeKeys(keys, file = join(temporaryFolder(), "jwks.json")) {
  writeFileSync(file, JSON.stringify({ keys }));
  return file;
}

async function startProvider(t, keys) {
  const provider = { keys, requests: 0 };
  const mock = await startMock(() => {
    provider.requests++;
    return { keys: [...provider.keys] };
  });
  t.after(mock.stop);
  return Object.assign(provider, mock);
}

describe("--jwt-jwks", () => {
  it("accepts RS256 and ES256 from a file, and notices a new key in it", async (t) => {
    const file = writeKeys([rsa.jwk, ec.jwk]);
    const signIn = await serveWith(t, file);
    for (const token of [rsa.sign(), ec.sign(), ec.sign({ kid: undefined })]) {
      assert.equal((await signIn(token)).id, "ada");
    }
    writeKeys([next.jwk], file);
    await signIn(next.sign());
    await assert.rejects(signIn(ec.sign()), INVALID);
  });

  it("pins the algorithm to the key", async (t) => {
    const secret = Buffer.alloc(32, 7);
    const shared = { kty: "oct", kid: "oct", k: secret.toString("base64url") };
    const signIn = await serveWith(t, writeKeys([rsa.jwk, shared, { ...ec.jwk, use: "enc" }]));
    const publicText = Buffer.from(await exportSPKI(rsa.publicKey));
    const tokens = await Promise.all([
      rsa.sign({ alg: "HS256" }, publicText),
      rsa.sign({ alg: "HS256", kid: "oct" }, secret),
      rsa.sign({ alg: "RS512" }),
      rsa.sign({ alg: "PS256" }),
      next.sign({ kid: "rsa", jwk: next.jwk }),
      ec.sign(),
    ]);
    for (const token of tokens) {
      await assert.rejects(signIn(token), INVALID);
    }
  });

  it("follows a URL's rotation, and made-up kids cause few requests", async (t) => {
    const provider = await startProvider(t, [ec.jwk]);
    const signIn = await serveWith(t, provider.url);
    await signIn(ec.sign());
    provider.keys = [next.jwk];
    await Promise.all([signIn(next.sign()), signIn(next.sign())]);
    assert.equal(provider.requests, 2);
    const started = Date.now();
    for (let index = 0; index < 30; index++) {
      await assert.rejects(signIn(ec.sign({ kid: `made-up-${index}` })), INVALID);
    }
    assert.ok(provider.requests <= 5 + (Date.now() - started) / 5000);
  });

  it("starts while the URL fails, and keeps its keys when it fails again", async (t) => {
    const provider = await startProvider(t, null);
    const signIn = await serveWith(t, provider.url);
    const unavailable = { code: 503, reason: "backend_unavailable" };
    await assert.rejects(signIn(ec.sign()), unavailable);
    provider.keys = [ec.jwk];
    await waitFor(() => signIn(ec.sign()));
    provider.keys = null;
    await assert.rejects(signIn(next.sign()), unavailable);
    await signIn(ec.sign());
  });

  it("refuses to start on a file that is missing or has no usable key", async (t) => {
    await assert.rejects(serveWith(t, join(temporaryFolder(), "none")), /--jwt-jwks.*No such file/);
    await assert.rejects(serveWith(t, writeKeys([])), /no RS256 or ES256 signing key/);
  });
});

it("the recorded login mode and issuer change only on request", async () => {
  const first = await startServer({ flags: ["--jwt-issuer", "old"] });
  await first.stop();
  const { store } = first;
  const flags = ["--jwt-issuer", "new"];
  await assert.rejects(
    startServer({ store, login: "password" }),
    /"old".*built-in.*--change-login/,
  );
  await assert.rejects(startServer({ store, flags }), /"old".*"new".*--change-login/);
  await (await startServer({ store, flags: [...flags, "--change-login"] })).stop();
  await (await startServer({ store, flags })).stop();
  await assert.rejects(
    startServer({ store, flags: [...flags, "--jwt-id-claim", "uid"] }),
    /claim "uid".*--change-login/,
  );
});
