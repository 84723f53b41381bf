// The books are written straight to Redis, as putting so many one by one would take too long.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { eventually, startServer } from "../support/harness.js";
import { times } from "../support/scene.js";

const BOOKS = 100_000;
const FILL = `
  local start = KEYS[1]
  for id = ARGV[1], ARGV[2] do
    redis.call("ZADD", start .. "books", id, id)
    redis.call("HSET", start .. "book:" .. id, "title", "Book " .. id)
    local is_shared = id % 25000 == 0
    for topic, is_filed in ipairs({ id % 2 == 1 or is_shared, id % 2 == 0, true }) do
      if is_filed then
        redis.call("ZADD", start .. "topic:" .. topic .. ":books", id, id)
        redis.call("ZADD", start .. "book:" .. id .. ":topics", topic, "topic:" .. topic)
      end
    end
  end`;

describe("a library of 100,000 books", () => {
  it("is intersected, and loses a topic across a crash, in bounded steps", async () => {
    const first = await startServer();
    const { store } = first;
    const start = `${store.prefix}:library:{library}:`;
    const backend = await first.backend();
    for (const name of ["Odd", "Even", "Every"]) {
      await backend.call("put_topic", { name });
    }
    for (const from of times(BOOKS / 5000, (index) => index * 5000)) {
      await store.command("EVAL", FILL, 1, start, from + 1, from + 5000);
    }

    const rare = { topics: ["topic:1", "topic:2", "topic:3"], limit: 3 };
    const page = await backend.call("books", rare);
    const rest = await backend.call("books", { ...rare, cursor: page.next });
    const found = [...page.items, ...rest.items].map((book) => book.id);
    assert.deepEqual([found, rest.next], [["100000", "75000", "50000", "25000"], null]);
    const deep = await backend.call("books", { topics: ["topic:2", "topic:3"], offset: 40_000 });
    assert.deepEqual([deep.items[0].id, deep.items.length, deep.total], ["20000", 50, null]);

    await backend.call("delete_topic", { topic: "topic:3" });
    const { topics } = await backend.call("book", { book: "99999" });
    await first.kill();
    assert.deepEqual(topics, [{ id: "topic:1", name: "Odd" }]);
    assert.ok((await store.command("ZCARD", `${start}topic:3:books`)) > 0, "it ended too soon");

    const second = await startServer({ store });
    await eventually(async () => {
      assert.equal(await store.command("EXISTS", `${start}topic:3:books`), 0);
    });
    const left = await store.command("ZRANGE", `${start}book:99999:topics`, 0, -1);
    assert.deepEqual(left, ["topic:1"]);
    await second.stop();
  });
});
