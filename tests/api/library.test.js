import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { countsOf, follow, listIds, readList } from "../support/graph.js";
import { eventually } from "../support/harness.js";
import { Random } from "../support/random.js";
import { times, useScene } from "../support/scene.js";

const ids = (items) => items.map((item) => item.id);
const names = (items) => items.map((item) => item.name);

describe("the library", () => {
  const scene = useScene({ servers: 2 });
  const call = (method, params) => scene.backend.call(method, params);
  const put = async (fields) => (await call("put_book", { title: "A title", ...fields })).id;
  const read = (book) => call("book", { book });
  const heading = async (kind) => {
    const name = `${kind} ${scene.newId()}`;
    return { name, ...(await call(`put_${kind}`, { name })) };
  };

  it("gives a book back as it was put", async () => {
    const [author, topic] = [await heading("author"), await heading("topic")];
    const fields = {
      title: 'A "quoted" </script> title\n😀',
      pages: 312,
      price: "12.50",
      isbn: "000225558X",
      description: "back\\slash",
    };
    const id = await put({ ...fields, authors: [author.name], topics: [topic.name] });
    const [reader] = await scene.people(1);
    assert.deepEqual(await reader.call("book", { book: id }), {
      id,
      ...fields,
      authors: [author],
      topics: [topic],
    });
  });

  it("changes only the given fields, and clears those given as null", async () => {
    const [first, second] = [await heading("topic"), await heading("topic")];
    const book = await put({ pages: 1, price: "1", isbn: "1", topics: [first.name] });
    await put({ book, title: "Renamed", price: null, topics: [second.name] });
    const { title, pages, price, isbn, topics } = await read(book);
    assert.deepEqual([title, pages, price, isbn, topics], ["Renamed", 1, null, "1", [second]]);
    assert.equal((await call("books", { topics: [first.id] })).total, 0);
    await put({ book });
    assert.deepEqual((await read(book)).topics, [second]);
    await put({ book, topics: [] });
    assert.deepEqual((await read(book)).topics, []);
  });

  it("keeps prices exact", async () => {
    const kept = [["0.10"], ["9007199254740993.01"], [19.99, "19.99"], [7, "7"]];
    for (const [price, expected = price] of kept) {
      assert.equal((await read(await put({ price }))).price, expected);
    }
    for (const price of [0.1 + 0.2, -1, "1e3", "1,50", "1.", ".5", "1.23456", true, ["1"]]) {
      await assert.rejects(put({ price }), { reason: "invalid_params", message: /price/ });
    }
  });

  it("refuses what is not a book, and stores nothing of it", async () => {
    const { total } = await call("authors");
    const faults = [{ title: " " }, { pages: -1 }, { topics: ["a\u0007"] }, { topics: [1] }];
    for (const fault of [...faults, { topics: times(33, String) }, { topics: ["x".repeat(201)] }]) {
      await assert.rejects(put({ authors: ["Nobody"], ...fault }), { reason: "invalid_params" });
    }
    await assert.rejects(put({ book: "999999", authors: ["Nobody"] }), { reason: "not_found" });
    assert.equal((await call("authors")).total, total);
  });

  it("knows no book, author or topic that was never made", async () => {
    const book = await put({ authors: ["Somebody"] });
    await assert.rejects(read(`${book}:authors`), { reason: "not_found" });
    await assert.rejects(call("books", { topics: ["topic:9999"] }), { reason: "not_found" });
    await assert.rejects(call("books", { author: "topic:1" }), { reason: "invalid_params" });
    await assert.rejects(call("delete_author", { author: "ada" }), { reason: "invalid_params" });
    await assert.rejects(call("put_topic", { topic: "topic:9999", name: "x" }), { code: 404 });
  });

  it("is changed by the backend alone", async () => {
    const [user] = await scene.people(1);
    const writes = {
      put_book: { title: "x" },
      put_author: { name: "x" },
      put_topic: { name: "x" },
      delete_book: { book: "1" },
      delete_author: { author: "author:1" },
      delete_topic: { topic: "topic:1" },
    };
    for (const [method, params] of Object.entries(writes)) {
      await assert.rejects(user.call(method, params), { reason: "forbidden" });
    }
  });

  it("keeps apart books that lack an ISBN or share a title", async () => {
    const made = [];
    for (const isbn of [undefined, undefined, "0002005883", "006001234X"]) {
      made.push(await put({ title: "Poems", isbn }));
    }
    assert.equal(new Set(made).size, 4);
    const isbns = (await Promise.all(made.map(read))).map((book) => book.isbn);
    assert.deepEqual(isbns, [null, null, "0002005883", "006001234X"]);
  });

  it("matches names whatever their case, spacing or Unicode form, and keeps their order", async () => {
    const first = await read(await put({ authors: ["Zoë Straße", "Abe", " ZOË  STRASSE", ""] }));
    assert.deepEqual(names(first.authors), ["Zoë Straße", "Abe"]);
    const second = await read(await put({ authors: ["abe", "zoe\u0308 straße"] }));
    assert.deepEqual(second.authors, [...first.authors].reverse());
    assert.equal((await call("put_author", { name: "ABE" })).id, first.authors[1].id);
  });

  it("renames an author everywhere, but not to another's name", async () => {
    const [author, other] = [await heading("author"), await heading("author")];
    const book = await put({ authors: [author.name] });
    const [, reader] = await scene.people(2);
    await follow(reader, author);
    const followed = async () => (await reader.call("following")).items[0].user.name;
    assert.equal(await followed(), author.name);
    await call("put_author", { author: author.id, name: "A New Name" });
    assert.deepEqual(names((await read(book)).authors), ["A New Name"]);
    await eventually(async () => assert.equal(await followed(), "A New Name"));
    assert.notEqual((await call("put_author", { name: author.name })).id, author.id);
    const taken = { author: author.id, name: other.name.toUpperCase() };
    await assert.rejects(call("put_author", taken), { reason: "conflict" });
  });

  it("lists topics by age, and by name under a prefix", async () => {
    const made = ["Sea c", "sea a", "Sea d", "SEA B", "Seb"];
    const book = await put({ topics: made });
    const newest = await call("topics", { limit: 5 });
    assert.deepEqual(names(newest.items), [...made].reverse());
    assert.equal(newest.items[0].books, 1);
    const page = await call("topics", { q: "sEa", limit: 2 });
    assert.deepEqual([names(page.items), page.total], [["sea a", "SEA B"], 4]);
    await call("delete_topic", { topic: page.items[1].id });
    const rest = await call("topics", { q: "sEa", cursor: page.next });
    assert.deepEqual([names(rest.items), rest.next], [["Sea c", "Sea d"], null]);
    assert.deepEqual(names((await call("topics", { q: "sea", offset: 2 })).items), ["Sea d"]);
    await assert.rejects(call("topics", { cursor: page.next }), { reason: "invalid_cursor" });
    await call("delete_book", { book });
    assert.equal((await call("topics", { q: "seb" })).items[0].books, 0);
  });

  it("pages every intersection as a plain filter would", async () => {
    const random = new Random("intersections");
    const topics = await Promise.all(times(3, () => heading("topic")));
    const author = await heading("author");
    const books = times(300, () => [author, ...topics].filter(() => random.below(3) > 0));
    const made = await Promise.all(
      books.map((filed) =>
        put({
          authors: filed.includes(author) ? [author.name] : [],
          topics: names(filed.filter((each) => each !== author)),
        }),
      ),
    );
    for (const wanted of [[author], topics.slice(1), [author, topics[0]], [author, ...topics]]) {
      const expected = made.filter((_, at) => wanted.every((each) => books[at].includes(each)));
      expected.sort((a, b) => a - b);
      const filter = {
        author: wanted.includes(author) ? author.id : undefined,
        topics: ids(wanted.filter((each) => each !== author)),
      };
      const all = (order) => readList(scene.backend, "books", { ...filter, order, limit: 29 });
      assert.deepEqual(ids(await all("oldest")), expected);
      assert.deepEqual(ids(await all("newest")).reverse(), expected);
      const tail = await call("books", { ...filter, order: "oldest", offset: expected.length - 3 });
      assert.deepEqual(ids(tail.items), expected.slice(-3));
      assert.deepEqual([tail.total, tail.next], [expected.length, null]);
    }
  });

  it("keeps an intersection's cursor when its own book is deleted", async () => {
    const topics = [await heading("topic"), await heading("topic")];
    const made = [];
    for (let count = 0; count < 4; count++) {
      made.unshift(await put({ topics: names(topics) }));
    }
    const filter = { topics: ids(topics), limit: 2 };
    const { next: cursor } = await call("books", filter);
    assert.deepEqual(await call("delete_book", { book: made[1] }), { changed: true });
    assert.deepEqual(await call("delete_book", { book: made[1] }), { changed: false });
    const rest = await call("books", { ...filter, cursor });
    assert.deepEqual([ids(rest.items), rest.next], [made.slice(2), null]);
    await assert.rejects(read(made[1]), { reason: "not_found" });
  });

  it("cuts a page of long books short, and loses none", async () => {
    const { id, name } = await heading("topic");
    const description = "x".repeat(16384);
    await Promise.all(times(70, () => put({ description, topics: [name] })));
    assert.ok((await call("books", { topics: [id], limit: 200 })).items.length < 70);
    assert.equal(new Set(ids(await readList(scene.backend, "books", { topics: [id] }))).size, 70);
  });

  it("announces a new book, and only a new one, once for each thing followed", async () => {
    const [author, topic] = [await heading("author"), await heading("topic")];
    const [both, one] = await scene.people(2);
    await Promise.all([follow(both, author), follow(both, topic), follow(one, topic)]);
    const fields = { authors: [author.name], topics: [topic.name], description: "long" };
    const book = await put(fields);
    const { user, data } = await one.next("announcement");
    const { description, ...brief } = await read(book);
    assert.deepEqual([user.id, user.name, data], [topic.id, topic.name, { book: brief }]);
    await put({ ...fields, book, description: `${description}er` });
    const last = await put({ topics: [topic.name] });
    await both.next("announcement", (event) => event.data.book.id === last);
    await both.next("announcement", (event) => event.user.id === author.id);
    const heard = both
      .seen("announcement")
      .map((event) => `${event.user.id} ${event.data.book.id}`);
    const expected = [`${author.id} ${book}`, `${topic.id} ${book}`, `${topic.id} ${last}`];
    assert.deepEqual(heard.sort(), expected.sort());
  });

  it("lets an author be followed and watched, but not found among people", async () => {
    const { authors } = await read(await put({ authors: [scene.newId()] }));
    const [author] = authors;
    const [fan, watcher] = await scene.people(2);
    await watcher.call("watch", { users: [author.id] });
    await follow(fan, author);
    await watcher.next("counts", ({ id, fans }) => id === author.id && fans === 1);
    assert.deepEqual(await listIds(watcher, "fans", { user: author.id }), [fan.id]);
    assert.ok(!(await listIds(scene.backend, "users")).includes(author.id));
  });

  for (const kind of ["author", "topic"]) {
    it(`leaves no trace of a deleted ${kind}`, async () => {
      const [gone, kept] = [await heading(kind), await heading(kind)];
      const book = await put({ [`${kind}s`]: [gone.name, kept.name] });
      const [fan] = await scene.people(1);
      await follow(fan, gone);
      assert.deepEqual(await call(`delete_${kind}`, { [kind]: gone.id }), { changed: true });
      assert.deepEqual(await call(`delete_${kind}`, { [kind]: gone.id }), { changed: false });
      assert.deepEqual((await read(book))[`${kind}s`], [kept]);
      assert.equal((await call(`${kind}s`, { q: gone.name })).total, 0);
      await assert.rejects(follow(fan, gone), { reason: "unknown_user" });
      await eventually(async () => assert.deepEqual(await countsOf(fan), [0, 0, 0]));
      assert.notEqual((await call(`put_${kind}`, { name: gone.name })).id, gone.id);
    });
  }

  it("is consistent after all of that", () => scene.run("check"));
});
