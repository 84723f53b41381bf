// The made-up store of `bench/wide`, as CSV rows. Ids run from 1.
import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";

/** Everyone follows the star. */
export const STAR = "1";
/** Follows as many as the default limit allows. */
export const READER = "2";

const FIRST_FOLLOW_MS = 1_700_000_000_000;
const MOST_FOLLOWED = 7500;
const TOPICS = 20;
/** Ordinary users follow those so far from them; the pairs of opposites make mutuals. */
const DISTANCES = [1, -1, 7, -7, 31, 101, 211, 307, 401];

function* userRows(users) {
  yield "id,username,name";
  for (let id = 1; id <= users; id++) {
    yield `${id},user${id},User Number ${id}`;
  }
}

/** Ten for each user. The star's come a thousand to the millisecond, to test equal times. */
function* followRows(users) {
  yield "follower,followed,time";
  const ordinary = users - 2;
  yield `${READER},${STAR},${FIRST_FOLLOW_MS}`;
  for (let index = 0; index < ordinary; index++) {
    const id = 3 + index;
    yield `${id},${STAR},${FIRST_FOLLOW_MS + Math.floor(index / 1000)}`;
    for (const [place, distance] of DISTANCES.entries()) {
      const target = 3 + ((index + ordinary + distance) % ordinary);
      yield `${id},${target},${FIRST_FOLLOW_MS + index * 10 + place}`;
    }
    if (index < Math.min(MOST_FOLLOWED - 1, users / 2)) {
      yield `${READER},${id},${FIRST_FOLLOW_MS + index}`;
      yield `${STAR},${id},${FIRST_FOLLOW_MS + index}`;
    }
  }
}

/** The reader shuns the last hundredth of the users. */
function* shunRows(header, users) {
  yield header;
  for (let id = users; id > users * 0.99; id--) {
    yield `${READER},${id}`;
  }
}

function* bookRows(users) {
  yield "title,authors,topics,pages,price";
  for (let book = 0; book < users / 10; book++) {
    const topics = `Fiction;Topic ${book % TOPICS};Era ${book % 3}`;
    yield `Book ${book},Author ${Math.floor(book / 10)},${topics},${100 + (book % 500)},9.99`;
  }
}

/** By the word that `fanwire import` takes, in the order of loading. */
export const ROWS = {
  users: userRows,
  follows: followRows,
  blocks: (users) => shunRows("blocker,blocked", users),
  mutes: (users) => shunRows("muter,muted", users),
  books: bookRows,
};

/** Returns how many rows follow the header. */
export async function writeRows(file, rows) {
  let count = -1;
  function* chunks() {
    let chunk = "";
    for (const row of rows) {
      chunk += `${row}\n`;
      if (++count % 10_000 === 0) {
        yield chunk;
        chunk = "";
      }
    }
    yield chunk;
  }
  await pipeline(chunks(), createWriteStream(file));
  return count;
}
