import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { assertRising, befriend, follow, readList } from "../support/graph.js";
import { times, useScene } from "../support/scene.js";

const STORED = ["new_fan", "now_mutual", "notice"];
const storedEvents = (client) => client.events.filter(({ method }) => STORED.includes(method));
const seqsOf = (client) => storedEvents(client).map(({ params }) => params.seq);
const noticesOf = (client) =>
  client.seen("notice").flatMap(({ data }) => (data.marker ? [] : [data]));

describe("the inbox", () => {
  const scene = useScene({ servers: 2 });
  const notify = (user, data, key) => scene.backend.call("notify", { users: [user], data, key });
  const notifyMany = (user, count, make = (index) => index) =>
    Promise.all(times(count, (index) => notify(user, make(index))));

  it("holds what was pushed, newest first, with seq no less than the time in microseconds", async () => {
    const [ada, bob] = await scene.people(2);
    assert.deepEqual([ada.auth.seq, ada.auth.read_seq, ada.auth.unread], [0, 0, 0]);
    await befriend(ada, bob);
    await scene.flush(ada);
    const items = storedEvents(ada).map(({ method, params }) => ({ type: method, ...params }));
    assertRising(seqsOf(ada));
    items.forEach(({ seq, at }) => assert.ok(seq >= at * 1000 && seq < (at + 1000) * 1000));
    const expected = { items: items.reverse(), total: 3, next: null, unread: 3, read_seq: 0 };
    assert.deepEqual(await ada.call("inbox"), expected);
    const { auth } = await scene.server.signIn(ada.id);
    assert.deepEqual(auth, { user: ada.auth.user, seq: items[0].seq, read_seq: 0, unread: 3 });
  });

  it("pages through alerts and notices as one list", async () => {
    const [ada] = await scene.people(1);
    for (let round = 1; round <= 4; round++) {
      await scene.addFans(ada.id, round);
      await notifyMany(ada.id, 5 - round);
    }
    await scene.flush(ada);
    const seqs = async (params) => (await readList(ada, "inbox", params)).map(({ seq }) => seq);
    assert.deepEqual(await seqs({ limit: 4, order: "oldest" }), seqsOf(ada));
    assert.deepEqual(await seqs({ limit: 4 }), seqsOf(ada).reverse());
    const { items } = await ada.call("inbox", { offset: 6, limit: 3, order: "oldest" });
    assert.deepEqual(
      items.map(({ seq }) => seq),
      seqsOf(ada).slice(6, 9),
    );
  });

  it("marks as read only forward and never past the newest, and tells other tabs", async () => {
    const [ada] = await scene.people(1);
    const tab = await scene.servers[1].signIn(ada.id);
    await scene.addFans(ada.id, 3);
    await scene.flush(ada);
    const seqs = seqsOf(ada);
    assert.deepEqual(await ada.call("mark_read", { seq: seqs[1] }), { unread: 2 });
    assert.deepEqual(await tab.next("read"), { seq: seqs[1], unread: 2 });
    assert.deepEqual(await ada.call("mark_read", { seq: seqs[0] }), { unread: 2 });
    assert.deepEqual(await ada.call("mark_read", { seq: Number.MAX_SAFE_INTEGER }), { unread: 0 });
    assert.deepEqual(await tab.next("read"), { seq: seqs[3], unread: 0 });
    await notify(ada.id, "later");
    const { unread, read_seq } = await ada.call("inbox");
    assert.deepEqual([unread, read_seq], [1, seqs[3]]);
  });

  it("carries a notice's data exactly, to each known user once", async () => {
    const [ada, bob] = await scene.people(2);
    const data = {
      text: 'two\nlines "é" \\ 😀',
      big: 1798900000123456,
      list: [],
      map: {},
      no: null,
    };
    const users = [ada.id, "nobody", bob.id, ada.id];
    assert.deepEqual(await scene.backend.call("notify", { users, data }), { sent: 2 });
    for (const client of [ada, bob]) {
      assert.deepEqual((await client.call("inbox")).items[0].data, data);
      await scene.flush(client);
      assert.deepEqual(noticesOf(client), [data]);
    }
  });

  it("sends a notice with a key once to each user, and one without every time", async () => {
    const [ada, bob] = await scene.people(2);
    assert.deepEqual(await notify(ada.id, "a", "order 1"), { sent: 1 });
    assert.deepEqual(await notify(ada.id, "a", "order 1"), { sent: 0 });
    const again = { users: [ada.id, bob.id], data: "a", key: "order 1" };
    assert.deepEqual(await scene.backend.call("notify", again), { sent: 1 });
    await notifyMany(ada.id, 2, () => "b");
    await Promise.all([scene.flush(ada), scene.flush(bob)]);
    assert.deepEqual([noticesOf(ada), noticesOf(bob)], [["a", "b", "b"], ["a"]]);
  });

  it("replays nothing to a client that missed nothing, or that gives no `since`", async () => {
    const [ada] = await scene.people(1);
    await notify(ada.id, "old");
    const { seq } = await ada.next("notice");
    for (const since of [seq, undefined]) {
      const back = await scene.server.signIn(ada.id, { since });
      await scene.flush(back);
      assert.ok(!noticesOf(back).includes("old"));
      assert.deepEqual(back.seen("gap"), []);
    }
  });

  it("replays what was missed in order, after auth has answered, then goes live", async () => {
    const [ada, bob] = await scene.people(2);
    await notify(ada.id, "seen");
    const { seq: since } = await ada.next("notice");
    await follow(bob, ada);
    await notify(ada.id, "missed");
    await follow(ada, bob);
    const back = await scene.servers[1].connect();
    const frames = [];
    back.socket.on("message", (data) => frames.push(JSON.parse(data)));
    await back.call("auth", { token: ada.token, since });
    await scene.flush(ada);
    await back.next("notice", ({ data }) => data.marker);
    assert.ok(frames[0].result);
    assert.deepEqual(back.events, storedEvents(ada).slice(1));
  });

  it("misses and repeats nothing for clients that sign in during a stream of events", async () => {
    const [user] = await scene.crowd(1);
    const tabs = [];
    for (let round = 0; round < 12; round++) {
      const since = round % 3 === 0 ? undefined : 0;
      const joining = scene.servers[round % 2].signIn(user, { since });
      await Promise.all([notifyMany(user, 10), scene.addFans(user, 5)]);
      tabs.push({ client: await joining, since });
    }
    await notify(user, "last");
    const all = await readList(tabs[0].client, "inbox", { order: "oldest" });
    for (const { client, since = client.auth.seq } of tabs) {
      await client.next("notice", ({ data }) => data === "last");
      assert.deepEqual(
        seqsOf(client),
        all.map(({ seq }) => seq).filter((seq) => seq > since),
      );
    }
  });

  it("repeats nothing when a token is refreshed, and refuses to change the user", async () => {
    const [ada, bob] = await scene.people(2);
    await notify(ada.id, "before");
    await ada.call("auth", { token: await scene.server.token(ada.id) });
    await assert.rejects(ada.call("auth", { token: bob.token }), { code: 409, reason: "conflict" });
    await notify(ada.id, "after");
    await scene.flush(ada);
    assert.deepEqual(noticesOf(ada), ["before", "after"]);
  });

  it("keeps the latest 500 and its notices under a flood of fans, and says gap", async () => {
    const [user] = await scene.crowd(1);
    await notify(user, "important");
    const fans = await scene.addFans(user, 800);
    const back = await scene.server.signIn(user, { since: 0 });
    await back.next("new_fan", (event) => event.user.id === fans.at(-1));
    const replayed = back.seen("new_fan").map((event) => event.user.id);
    assert.ok(replayed.length >= 500 && replayed.length < fans.length, `${replayed.length}`);
    assert.deepEqual(replayed, fans.slice(-replayed.length));
    const names = back.events.map(({ method }) => method);
    assert.deepEqual(names, ["notice", "gap", ...replayed.map(() => "new_fan")]);
    assertRising(back.events.map(({ params }) => params.seq));

    const [gap] = back.seen("gap");
    assert.equal(gap.unread, (await readList(back, "inbox")).length);
    const resumed = await scene.server.signIn(user, { since: gap.seq });
    await scene.flush(resumed);
    assert.deepEqual(resumed.events.slice(0, -1), back.events.slice(2, 2 + replayed.length));
  });

  it("replays more than it may queue at the socket's pace, and cuts a page to fit", async () => {
    const [user] = await scene.crowd(1);
    const padding = "x".repeat(4000);
    await notifyMany(user, 400, (index) => ({ index, padding }));
    const back = await scene.server.signIn(user, { since: 0 });
    await scene.flush(back);
    assert.deepEqual(
      noticesOf(back).map(({ index }) => index),
      times(400, Number),
    );
    const pages = await Promise.all(times(3, () => readList(back, "inbox")));
    pages.forEach((items) => assert.equal(items.length, 401));
  });
});
