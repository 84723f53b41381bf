import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, it } from "node:test";
import { countsOf, followResult } from "../support/graph.js";
import { eventually, withDeadline } from "../support/harness.js";
import { times, useScene } from "../support/scene.js";

const request = (id, method, params) => ({ jsonrpc: "2.0", id, method, params });
const notification = (method, params) => request(undefined, method, params);
const faultOf = ({ id, error }) => [id, error.code, error.data.reason];

function exchange(client, message) {
  client.send(message);
  return client.receive();
}

describe("JSON-RPC", () => {
  const scene = useScene();

  it("answers ping with the time, before sign-in too", async () => {
    const start = Date.now();
    const { at } = await (await scene.server.connect()).call("ping");
    assert.ok(Number.isInteger(at) && at >= start && at <= Date.now(), `${at}`);
  });

  it("writes compact JSON with keys in a fixed order", async () => {
    const [ada, bob] = await scene.people(2);
    const frames = Promise.all([once(ada.socket, "message"), once(bob.socket, "message")]);
    ada.send(request("x", "follow", { user: bob.id }));
    const [[answer], [event]] = await withDeadline(frames, "an answer and an event");
    const result = followResult({ changed: true, is_following: true });
    assert.equal(String(answer), JSON.stringify({ jsonrpc: "2.0", id: "x", result }));
    const { seq, at } = JSON.parse(event).params;
    const user = { id: ada.id, username: null, name: null, avatar: null };
    assert.equal(
      String(event),
      JSON.stringify(notification("new_fan", { seq, at, user, fans: 1 })),
    );
  });

  it("gives back the id that it was sent", async () => {
    const client = await scene.server.connect();
    for (const id of [0, -7, 1.5, 9007199254740991, "", 'a "b" \\ \n é', null]) {
      const answer = await exchange(client, request(id, "ping"));
      assert.equal(answer.id, id);
      assert.ok(answer.result.at);
    }
  });

  it("passes data through as it was written", async () => {
    const [ada] = await scene.people(1);
    for (const data of ['{"price":19.99,"nul":"\\u0000"}', "0.30000000000000004"]) {
      const frame = withDeadline(once(ada.socket, "message"), "the notice");
      await scene.backend.call("notify", { users: [ada.id], data: JSON.parse(data) });
      assert.ok(String((await frame)[0]).endsWith(`"data":${data}}}`), data);
    }
  });

  it("refuses a NUL in text, and an integer over 64 bits, under the call's own id", async () => {
    const [ada] = await scene.people(1);
    for (const user of ['"a\\u0000b"', "18446744073709551616"]) {
      const text = `{"jsonrpc":"2.0","id":7,"method":"follow","params":{"user":${user}}}`;
      assert.deepEqual(faultOf(await exchange(ada, text)), [7, -32602, "invalid_params"]);
    }
  });

  it("reads JSON however it is spaced, ordered or escaped", async () => {
    const [ada, bob] = await scene.people(2);
    const user = `\\u0075${bob.id.slice(1)}`;
    const text = ` { "params" : { "user" : "${user}" },\n"method":"f\\u006fllow", "id":"x", "jsonrpc":"2.0" } `;
    assert.equal((await exchange(ada, text)).result.changed, true);
    assert.deepEqual(await countsOf(bob), [1, 0, 0]);
  });

  it("answers broken JSON with a parse error, and carries on", async () => {
    const client = await scene.server.connect();
    const whole = JSON.stringify(request(1, "ping"));
    const broken = ["", "{", "nope", '{"a":1,}', whole.slice(0, -1), `${whole}x`, "[".repeat(5000)];
    for (const text of broken) {
      assert.deepEqual(faultOf(await exchange(client, text)), [null, -32700, "parse_error"], text);
    }
    await client.call("ping");
  });

  it("refuses JSON that is not a request", async () => {
    const client = await scene.server.connect();
    const ping = request("x", "ping");
    const changes = [{ jsonrpc: "1.0" }, { jsonrpc: undefined }, { method: 5 }, { id: {} }];
    for (const value of [7, null, true, {}, [], ...changes.map((part) => ({ ...ping, ...part }))]) {
      const [, ...fault] = faultOf(await exchange(client, value));
      assert.deepEqual(fault, [-32600, "invalid_request"], JSON.stringify(value));
    }
  });

  it("names an unknown method", async () => {
    const [ada] = await scene.people(1);
    await assert.rejects(ada.call("folow"), { code: -32601, reason: "unknown_method" });
    const { error } = await exchange(ada, request("x", 'no"such\\one'));
    assert.match(error.message, /no"such\\one/);
  });

  it("names the param that is missing, unknown, of the wrong type or out of range", async () => {
    const [ada] = await scene.people(1);
    const badIds = [
      "",
      "a b",
      "a{b",
      "a}b",
      'a"b',
      "a\\b",
      "é",
      "x".repeat(129),
      1.5,
      true,
      [],
      {},
    ];
    const cases = [
      ["follow", {}, "user"],
      ["follow", { user: "1", colour: "red" }, "colour"],
      ...badIds.map((user) => ["follow", { user }, "user"]),
      ...[0, -1, 201, "5", 1.5].map((limit) => ["fans", { limit }, "limit"]),
      ["fans", { offset: -1 }, "offset"],
      ["fans", { order: "random" }, "order"],
      ["fans", { cursor: 5 }, "cursor"],
      ["counts", { users: "1" }, "users"],
      ["counts", { users: ["1", null] }, "users"],
      ["counts", { users: times(201, String) }, "users"],
      ["requests", { sent: "yes" }, "sent"],
      ["mark_read", { seq: "1" }, "seq"],
      ["announce", { data: "x".repeat(4096) }, "data"],
    ];
    for (const [method, params, name] of cases) {
      const { error } = await exchange(ada, request("x", method, params));
      const context = `${method} ${JSON.stringify(params).slice(0, 60)}: ${error?.message}`;
      assert.deepEqual([error?.code, error?.data.reason], [-32602, "invalid_params"], context);
      assert.ok(error.message.includes(name), context);
    }
    await assert.rejects(ada.call("follow", ["1"]), { code: -32602 });
  });

  it("takes a null param as absent", async () => {
    const [ada] = await scene.people(1);
    const page = await ada.call("fans", { user: null, cursor: null, limit: null });
    assert.deepEqual(page, { items: [], total: 0, next: null });
  });

  it("asks for sign-in, and keeps the backend's methods from users", async () => {
    const [ada] = await scene.people(1);
    const nobody = await scene.server.connect();
    const users = [ada.id];
    await assert.rejects(nobody.call("counts", { users }), { code: 401, reason: "not_signed_in" });
    await assert.rejects(ada.call("online", { users }), { code: 403, reason: "forbidden" });
    await assert.rejects(ada.call("notify", { users, data: 1 }), { reason: "forbidden" });
  });

  it("runs a notification and does not answer it, even when it fails", async () => {
    const [ada, bob] = await scene.people(2);
    ada.send(notification("follow", { user: bob.id }));
    ada.send(notification("follow", { user: "nobody" }));
    ada.send([notification("ping"), notification("nothing")]);
    const answer = await exchange(ada, request("first", "following"));
    assert.deepEqual([answer.id, answer.result.total], ["first", 1]);
  });

  it("answers a batch in order, each call on its own merits", async () => {
    const [ada, bob] = await scene.people(2);
    const answers = await exchange(ada, [
      request("a", "follow", { user: bob.id }),
      request("b", "nothing"),
      5,
      notification("unfollow", { user: bob.id }),
      request("c", "following"),
    ]);
    assert.equal(answers.length, 4);
    assert.equal(answers[0].result.changed, true);
    assert.deepEqual(faultOf(answers[1]), ["b", -32601, "unknown_method"]);
    assert.deepEqual(faultOf(answers[2]), [null, -32600, "invalid_request"]);
    assert.deepEqual([answers[3].id, answers[3].result.total], ["c", 0]);
  });

  it("takes a batch of 100, and runs none of a batch of 101", async () => {
    const [ada, bob] = await scene.people(2);
    const batch = (size) => times(size, (id) => request(id, "follow", { user: bob.id }));
    assert.deepEqual(faultOf(await exchange(ada, batch(101))), [null, -32600, "invalid_request"]);
    const changes = (await exchange(ada, batch(100))).map(({ result }) => result.changed);
    assert.deepEqual(changes, [true, ...Array(99).fill(false)]);
  });

  it("keeps the answer to a batch of large pages within what it may queue", async () => {
    const [ada] = await scene.people(1);
    const data = "x".repeat(4000);
    await Promise.all(times(20, () => scene.backend.call("notify", { users: [ada.id], data })));
    const answers = await exchange(ada, [
      ...times(50, (id) => request(id, "inbox")),
      ...times(50, (id) => request(50 + id, "counts", { users: times(30, String) })),
    ]);
    assert.equal(answers.length, 100);
    assert.ok(JSON.stringify(answers).length <= 2 ** 20);
    assert.ok(answers[0].result.items.length > 0);
    assert.deepEqual(faultOf(answers[99]), [99, -32600, "answer_too_large"]);
    for (const { result, error } of answers.slice(0, 50)) {
      const isHonest = error
        ? error.data.reason === "answer_too_large"
        : result.items.length === 20 || result.next !== null;
      assert.ok(isHonest);
    }
    await ada.call("ping");
  });

  it("runs calls in the order sent, without waiting for auth to answer", async () => {
    const [bob] = await scene.crowd(1);
    const token = await scene.server.token(scene.newId());
    const client = await scene.server.connect();
    const [, first, during, second, afterwards] = await Promise.all([
      client.call("auth", { token }),
      client.call("follow", { user: bob }),
      client.call("following"),
      client.call("unfollow", { user: bob }),
      client.call("following"),
    ]);
    assert.deepEqual([first.changed, during.total], [true, 1]);
    assert.deepEqual([second.changed, afterwards.total], [true, 0]);
  });

  it("serves in order a client that runs far ahead", async () => {
    const [ada] = await scene.people(1);
    const [user] = await scene.crowd(1);
    const steps = times(1500, (index) => ada.call(index % 2 ? "unfollow" : "follow", { user }));
    for (const [index, result] of (await Promise.all(steps)).entries()) {
      assert.deepEqual(result, followResult({ changed: true, is_following: index % 2 === 0 }));
    }
  });

  it("finishes the calls of a client that closes without waiting", async () => {
    const [ada] = await scene.people(1);
    const targets = await scene.crowd(20);
    targets.forEach((user) => ada.send(notification("follow", { user })));
    ada.close();
    await eventually(async () =>
      assert.deepEqual(await countsOf(scene.backend, ada.id), [0, 20, 0]),
    );
  });
});

describe("a flood of calls", () => {
  const scene = useScene({ limits: true, flags: ["--calls-per-second", 2] });

  it("is refused after a burst, with the time to wait, and only for its sender", async () => {
    const [ada, bob] = await scene.people(2);
    const outcomes = await Promise.allSettled(times(200, () => ada.call("fans")));
    assert.ok(outcomes.slice(0, 15).every(({ status }) => status === "fulfilled"));
    const refusals = outcomes.flatMap(({ reason }) => reason ?? []);
    assert.ok(refusals.length >= 100);
    for (const { code, reason, data } of refusals) {
      assert.deepEqual([code, reason], [429, "rate_limited"]);
      assert.ok(data.retry_ms > 0 && data.retry_ms <= 1000, `${data.retry_ms}`);
    }
    await bob.call("fans");
    await eventually(() => ada.call("fans"));
  });

  it("through a share token leaves its owner's own calls alone", async () => {
    const [ada] = await scene.people(1);
    const { token } = await ada.call("share");
    const countWith = (bearer) => scene.server.api("counts", { users: [ada.id] }, bearer);
    const flood = await Promise.all(times(60, () => countWith(token)));
    assert.ok(flood.some(({ status }) => status === 429));
    assert.equal((await countWith(ada.token)).status, 200);
  });
});

describe("an overloaded worker", () => {
  const scene = useScene({ flags: ["--max-calls-in-flight", 2] });

  it("sheds calls with 503 before they change anything, and recovers", async () => {
    const [user] = await scene.crowd(1);
    const fans = [];
    while (fans.length < 30) {
      fans.push(...(await scene.people(1)));
    }
    // Frozen, the worker finds all the calls waiting at once, however fast the machine is.
    process.kill(-scene.server.pid, "SIGSTOP");
    const calls = Promise.allSettled(fans.map((fan) => fan.call("follow", { user })));
    process.kill(-scene.server.pid, "SIGCONT");
    const refusals = (await calls).flatMap(({ reason }) => reason ?? []);
    assert.ok(refusals.length > 0 && refusals.length < fans.length, `${refusals.length} shed`);
    refusals.forEach(({ code, reason }) => assert.deepEqual([code, reason], [503, "overloaded"]));
    assert.deepEqual(await countsOf(fans[0], user), [fans.length - refusals.length, 0, 0]);
  });
});
