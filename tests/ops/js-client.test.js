// web/fanwire.js in Node, against the real server.
import assert from "node:assert/strict";
import { after, afterEach, test } from "node:test";
import { connect, FanwireError } from "../../web/fanwire.js";
import { eventually, PASSWORD, startServer, waitFor } from "../support/harness.js";
import { startRelay } from "../web/relay.js";

const server = await startServer();
const backend = await server.backend();
const clients = [];
afterEach(() => clients.splice(0).forEach((client) => client.close()));
after(() => server.stop());

/** A client that retries quickly, and notes its states and stored events. */
function open(options) {
  const client = connect({ url: server.url, minRetryMs: 20, maxRetryMs: 100, ...options });
  Object.assign(client, { states: [], heard: [] });
  client.on("state", (state) => client.states.push(state));
  client.on("notice", ({ data }) => client.heard.push(data.n));
  client.on("gap", () => client.heard.push("gap"));
  clients.push(client);
  return client;
}

async function openThroughRelay(id, options) {
  const relay = await startRelay(server);
  const client = open({ url: relay.url, token: await server.token(id), ...options });
  await client.ready;
  return { relay, client };
}

const notify = (id, n) => backend.call("notify", { users: [id], data: { n } });
const reaches = (client, state) => waitFor(() => client.state === state, `the state ${state}`);
const inSeconds = (seconds) => Math.ceil(Date.now() / 1000) + seconds;

let fanCount = 0;
async function addFan(id) {
  const fan = `fan-${++fanCount}`;
  await backend.call("put_user", { user: fan });
  await backend.call("follow", { as: fan, user: id });
}

test("calls made before the socket opens run in order; errors have code and reason", async () => {
  await backend.call("put_user", { user: "target" });
  const client = open({ token: await server.token("eager") });
  const [, following] = await Promise.all([
    client.call("follow", { user: "target" }),
    client.call("following"),
  ]);
  assert.equal(following.items[0].user.id, "target");
  assert.equal((await client.ready).user.id, "eager");
  const error = await client.call("follow", { user: "nobody" }).catch((caught) => caught);
  assert.ok(error instanceof FanwireError);
  assert.deepEqual([error.code, error.reason, error.isTemporary], [404, "unknown_user", false]);
  client.close();
  await assert.rejects(client.call("ping"), { reason: "closed" });
  assert.deepEqual(client.states, ["live", "closed"]);
});

test("the url may be http or ws, with or without /ws, and nothing else", async () => {
  const token = await server.token("anywhere");
  for (const url of [`${server.url}/`, server.wsUrl, new URL(server.url)]) {
    await open({ url, token }).ready;
  }
  assert.throws(() => connect({ url: "localhost:8443" }), /must start with/);
  assert.throws(() => connect({}), /needs a url/);
});

test("a reconnect replays nothing, or all that was missed in order, or a gap", async () => {
  const { relay, client } = await openThroughRelay("replayed");
  async function miss(numbers) {
    relay.cut();
    await reaches(client, "reconnecting");
    await Promise.all(numbers.map((n) => notify("replayed", n)));
    relay.mend();
    await reaches(client, "live");
  }
  await miss([1, 2, 3]);
  await waitFor(() => client.heard.includes(3));
  await miss([]);
  await notify("replayed", 4);
  await eventually(() => assert.deepEqual(client.heard, [1, 2, 3, 4]));

  await miss(Array.from({ length: 1200 }, (_, n) => n + 5));
  await waitFor(() => client.heard.at(-1) === 1204);
  const [gap, ...kept] = client.heard.slice(4);
  assert.equal(gap, "gap");
  assert.deepEqual(
    kept,
    kept.map((_, n) => 1205 - kept.length + n),
  );

  await notify("replayed", "later");
  const earlierSeq = (await client.call("inbox", { limit: 2 })).items[1].seq;
  const next = open({ token: await server.token("replayed"), since: earlierSeq });
  await eventually(() => assert.deepEqual(next.heard, ["later"]));
});

test("watches are counted, and come back after a reconnect", async () => {
  const { relay, client } = await openThroughRelay("watched");
  const seen = { first: [], second: [], any: [] };
  const stopFirst = client.watch(["watched"], ({ fans }) => seen.first.push(fans));
  const second = new AbortController();
  client.watch(["watched"], ({ fans }) => seen.second.push(fans), { signal: second.signal });
  client.on("counts", ({ id, fans }) => seen.any.push(`${id} ${fans}`));
  await client.call("watch", { users: ["watched", "eager"] });
  stopFirst();
  await client.call("unwatch", { users: ["watched"] });
  await addFan("watched");
  await waitFor(() => seen.second.at(-1) === 1);

  relay.cut();
  await addFan("watched");
  relay.mend();
  await waitFor(() => seen.second.at(-1) === 2);
  await addFan("watched");
  await waitFor(() => seen.second.at(-1) === 3);
  assert.deepEqual(new Set(seen.first), new Set([0]));

  second.abort();
  await client.call("ping");
  await addFan("watched");
  await addFan("eager");
  await waitFor(() => seen.any.includes("eager 1"));
  assert.ok(!seen.any.includes("watched 4"), "the last stop unwatches");
});

test("a watch that is stopped and made again before the socket opens stays on", async () => {
  await backend.call("put_user", { user: "remounted" });
  const client = open({ token: await server.token("eager") });
  const seen = [];
  client.watch(["remounted"], () => {})();
  client.watch(["remounted"], ({ fans }) => seen.push(fans));
  await waitFor(() => seen.length > 0, "the first counts");
  await client.call("ping");
  await addFan("remounted");
  await waitFor(() => seen.includes(1), "the new count");
});

test("a refused watch is reported, and harms no other", async () => {
  const { token } = await backend.call("share", { users: ["watched"] });
  const client = open({ token });
  const refusal = new Promise((onError) => client.watch(["eager"], () => {}, { onError }));
  const counts = new Promise((resolve) => client.watch(["watched"], resolve));
  assert.equal((await refusal).reason, "forbidden");
  assert.equal((await counts).id, "watched");
});

test("a dead link is noticed and replaced; a quiet one is kept", async () => {
  const { relay, client } = await openThroughRelay("frozen", { heartbeatMs: 400 });
  const quietUntil = Date.now() + 1300;
  await waitFor(() => Date.now() > quietUntil);
  assert.equal(relay.connections, 1);

  relay.freeze();
  const lost = assert.rejects(client.call("ping"), { code: 503, reason: "outcome_unknown" });
  await notify("frozen", 1);
  await eventually(() => assert.deepEqual(client.heard, [1]));
  await lost;
  assert.deepEqual(client.states, ["live", "reconnecting", "live"]);
});

test("without a connection, calls give up in time and retries slow down", async () => {
  const relay = await startRelay(server);
  relay.cut();
  const client = open({ url: relay.url, timeoutMs: 1000, maxRetryMs: 10_000 });
  const waiting = Array.from({ length: 1000 }, () => client.call("ping").catch((error) => error));
  await assert.rejects(client.call("ping"), /too many calls/);
  assert.ok((await Promise.all(waiting)).every(({ reason }) => reason === "not_connected"));
  // Without backoff there would be about a hundred.
  assert.ok(relay.connections >= 2 && relay.connections < 16, `${relay.connections} attempts`);
});

test("a token function renews the token on the live socket, and may fail once", async () => {
  let calls = 0;
  const token = () => {
    if (++calls === 2) {
      throw new Error("the login service is down");
    }
    return server.token("renewed", { exp: inSeconds(calls === 1 ? 3 : 3600) });
  };
  const expiry = inSeconds(3) * 1000;
  const { relay, client } = await openThroughRelay("renewed", { token });
  const unrenewed = await server.signIn("renewed", { claims: { exp: expiry / 1000 + 1 } });
  assert.equal(await unrenewed.closed, 4101);
  await client.call("ping");
  assert.deepEqual([calls, relay.connections, client.states], [3, 1, ["live"]]);
});

test("an expired token is fetched again if it can be, and is final if not", async () => {
  const expired = await server.token("late", { exp: 1000 });
  const tokens = [expired, await server.token("late")];
  assert.equal((await open({ token: () => tokens.shift() }).ready).user.id, "late");
  const client = open({ token: expired });
  await assert.rejects(client.call("ping"), { reason: "expired_token" });
  assert.deepEqual(client.states, ["closed"]);
});

test("a kicked client stays away", async () => {
  const { client } = await openThroughRelay("kicked", { token: () => server.token("kicked") });
  await backend.call("kick", { user: "kicked" });
  await reaches(client, "closed");
  assert.equal(client.error.reason, "signed_out");
  assert.deepEqual(client.states, ["live", "closed"]);
});

test("the token from register signs in again after a reconnect", async () => {
  const site = await startServer({ login: "password" });
  const relay = await startRelay(site);
  const client = open({ url: relay.url });
  const { user } = await client.call("register", { username: "ada", password: PASSWORD });
  relay.cut();
  await reaches(client, "reconnecting");
  await site.api("notify", { users: [user.id], data: { n: 1 } });
  relay.mend();
  assert.equal((await client.call("user")).username, "ada");
  await eventually(() => assert.deepEqual(client.heard, [1]));
  client.close();
  await site.stop();
});
