import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { befriend, follow, followResult, setPrivate } from "../support/graph.js";
import { useScene } from "../support/scene.js";

describe("calls over HTTP", () => {
  const scene = useScene();
  const api = (...args) => scene.server.api(...args);

  async function faultOf(...args) {
    const { status, body } = await api(...args);
    assert.equal(typeof body.error?.message, "string", JSON.stringify(body));
    return [status, body.error.code, body.error.data.reason];
  }

  it("read what the socket reads, with the user's token or with `as`", async () => {
    const [ada, bob, eve] = await scene.people(3);
    await befriend(ada, bob);
    await follow(bob, eve);
    const lists = ["fans", "following", "mutuals", "blocked", "muted", "requests", "inbox"];
    const reads = [
      ...[...lists, "suggestions"].map((method) => [method, {}]),
      ["common", { user: bob.id }],
      ["relation", { users: [bob.id, eve.id] }],
      ["counts", { users: [ada.id, "nobody"] }],
    ];
    for (const [method, params] of reads) {
      const expected = { status: 200, body: await ada.call(method, params) };
      assert.deepEqual(await api(method, params, ada.token), expected, method);
      assert.deepEqual(await api(method, { ...params, as: ada.id }), expected, method);
    }
  });

  it("write, and alert sockets", async () => {
    const [ada, bob] = await scene.people(2);
    const { body } = await api("follow", { user: bob.id }, ada.token);
    assert.deepEqual(body, followResult({ changed: true, is_following: true }));
    assert.equal((await bob.next("new_fan")).user.id, ada.id);
    assert.equal((await ada.next("relation")).is_following, true);
  });

  it("take an empty body as no params", async () => {
    assert.ok((await api("ping", "", null)).body.at > 0);
  });

  it("fail with the status that belongs to the error", async () => {
    const [ada] = await scene.people(1);
    const user = "nobody";
    assert.deepEqual(await faultOf("fans", "{"), [400, -32700, "parse_error"]);
    assert.deepEqual(await faultOf("fans", { limit: 0 }, ada.token), [
      400,
      -32602,
      "invalid_params",
    ]);
    assert.deepEqual(await faultOf("folow"), [404, -32601, "unknown_method"]);
    assert.deepEqual(await faultOf("fans", {}, null), [401, 401, "not_signed_in"]);
    assert.deepEqual(await faultOf("fans", {}, "junk"), [401, 401, "invalid_token"]);
    assert.deepEqual(await faultOf("online", { users: [] }, ada.token), [403, 403, "forbidden"]);
    assert.deepEqual(await faultOf("follow", { user }, ada.token), [404, 404, "unknown_user"]);
  });

  it("leave auth, watch and unwatch to sockets", async () => {
    for (const method of ["auth", "watch", "unwatch"]) {
      assert.deepEqual(await faultOf(method), [404, -32601, "unknown_method"]);
    }
  });

  it("let only the backend act for another", async () => {
    const [ada, bob, eve] = await scene.people(3);
    const params = { as: ada.id, user: bob.id };
    assert.deepEqual(await faultOf("follow", params, eve.token), [403, 403, "forbidden"]);
    await assert.rejects(eve.call("inbox", { as: ada.id }), { reason: "forbidden" });
    assert.equal((await api("follow", params)).body.changed, true);
  });

  it("hold `as` to that user's rules", async () => {
    const [ada, bob, eve] = await scene.people(3);
    await setPrivate(ada);
    await bob.call("block", { user: eve.id });
    const as = eve.id;
    assert.deepEqual(await faultOf("fans", { as, user: ada.id }), [403, 403, "private"]);
    assert.deepEqual(await faultOf("follow", { as, user: bob.id }), [403, 403, "blocked"]);
    assert.equal((await api("follow", { as, user: ada.id })).body.is_requested, true);
  });

  it("refuse a backend that acts for nobody, or for an unknown or suspended user", async () => {
    const [user] = await scene.crowd(1);
    const [suspended] = await scene.crowd(1, { suspended: true });
    assert.deepEqual(await faultOf("follow", { user }), [403, 403, "forbidden"]);
    assert.deepEqual(await faultOf("follow", { user, as: "nobody" }), [404, 404, "unknown_user"]);
    assert.deepEqual(await faultOf("follow", { user, as: suspended }), [403, 403, "suspended"]);
    assert.deepEqual(await faultOf("fans"), [400, -32602, "invalid_params"]);
  });
});
