// The calls that `bench/wide` times. Each case runs many times in a row, in this order, and a later
// one may undo an earlier one, so that every write changes something.
import { PASSWORD } from "../../tests/support/harness.js";

import { READER, STAR } from "./wide-data.js";

/**
 * @typedef {object} Case
 * @property {string} method
 * @property {"reader"|"star"|"backend"|"guest"} caller a guest is a new connection
 * @property {(turn: number, earlier: Record<string, any[]>) => object} params `earlier` has the
 *   results so far, by method
 * @property {string} [note] tells apart the cases of one method
 * @property {boolean} [isSlow] hashes a password, and so takes fewer turns
 */

const call = (caller, method, params = {}, extra = {}) => ({
  caller,
  method,
  params: typeof params === "function" ? params : () => params,
  ...extra,
});
const SLOW = { isSlow: true };

function reads({ users, starToken }) {
  const someone = (turn) => String(3 + ((turn * 7919) % Math.floor(users * 0.9)));
  const many = (turn) => ({
    users: Array.from({ length: 200 }, (_, index) => someone(turn * 200 + index)),
  });
  const star = { user: STAR };
  const deep = (turn) => ({ ...star, offset: Math.floor(users / 2) + 50 * (turn % 5) });
  return [
    call("reader", "ping"),
    call("guest", "auth", { token: starToken }),
    call("reader", "user", (turn) => ({ user: someone(turn) })),
    call("reader", "users", (turn) => ({ q: `user${1 + (turn % 9)}` })),
    call("reader", "fans", (turn) => ({ user: someone(turn) }), { note: "of an ordinary user" }),
    call("reader", "fans", star, { note: "of the star, first page" }),
    call("reader", "fans", deep, { note: "of the star, halfway by offset" }),
    call("reader", "fans", (turn, { fans }) => ({ ...star, cursor: fans[turn].next }), {
      note: "of the star, halfway by cursor",
    }),
    call("reader", "following", (turn) => ({ offset: turn })),
    call("star", "mutuals", (turn) => ({ offset: turn })),
    call("reader", "common", star, { note: "dense" }),
    call("reader", "common", { user: String(Math.floor(users * 0.8)) }, { note: "sparse" }),
    call("reader", "relation", many, { note: "200 users" }),
    call("reader", "counts", many, { note: "200 users" }),
    call("reader", "watch", many(0), { note: "200 users" }),
    call("reader", "unwatch", many(0), { note: "200 users" }),
    call("backend", "online", many, { note: "200 users" }),
    ...["suggestions", "blocked", "muted", "top"].map((method) => call("reader", method)),
    call("reader", "history", { ...star, step: "minute" }),
    call("backend", "notify", (turn) => ({ ...many(turn), data: turn }), { note: "200 users" }),
  ];
}

/** `newcomer(turn)` is a user that this round of cases makes, and deletes in the end. */
function changes({ newcomer }) {
  const user = (turn) => ({ user: newcomer(turn) });
  const onStar = (turn) => ({ as: newcomer(turn), user: STAR });
  const answer = (turn) => ({ as: newcomer(turn), user: READER });
  const ask = (note) => call("reader", "follow", user, { note });
  return [
    call("backend", "put_user", (turn) => ({ ...user(turn), name: "New", private: true })),
    call("backend", "follow", onStar, { note: "the star" }),
    call("backend", "unfollow", onStar, { note: "the star" }),
    call("backend", "follow", onStar, { note: "the star again" }),
    call("star", "remove_fan", user),
    call("star", "inbox"),
    call("star", "mark_read", (turn, { inbox }) => ({ seq: inbox[0].items.at(-1).seq + turn })),
    ask("a private account"),
    call("reader", "requests", { sent: true }),
    call("backend", "reject", answer),
    ask("a private account again"),
    call("backend", "accept", answer),
    ...["mute", "unmute", "block", "unblock"].map((method) => call("star", method, user)),
    call("star", "announce", (turn) => ({ data: { turn } })),
    call("star", "update_profile", (turn) => ({ name: `Star ${turn}` })),
    call("backend", "share", { users: [STAR] }),
    call("backend", "shares"),
    call("backend", "unshare", (turn, { share }) => ({ id: share[turn].id })),
    call("backend", "refresh_user", user),
    call("backend", "kick", user),
    call("backend", "logout", (turn) => ({ as: newcomer(turn), everywhere: true })),
    call("backend", "delete_account", (turn) => ({ as: newcomer(turn) })),
  ];
}

function passwords({ newcomer }) {
  const account = (turn) => ({ username: `${newcomer(turn)}-name`, password: PASSWORD });
  const change = { password: PASSWORD, new_password: PASSWORD };
  return [
    call("guest", "register", account, SLOW),
    call("guest", "login", account, SLOW),
    call("reader", "change_password", change, SLOW),
  ];
}

function library({ newcomer }) {
  const named = (turn) => ({ name: newcomer(turn) });
  const made = (kind) => (turn, earlier) => ({ [kind]: earlier[`put_${kind}`][turn].id });
  const topicsOfABook = (turn, { books }) => ({
    topics: books[0].items[turn % 50].topics.map(({ id }) => id),
  });
  return [
    call("reader", "books"),
    call("reader", "books", topicsOfABook, { note: "in three topics" }),
    call("reader", "authors", { q: "author 1" }),
    call("reader", "topics"),
    call("backend", "put_author", named),
    call("backend", "put_topic", named),
    call("backend", "put_book", (turn) => ({
      title: "A New Book",
      authors: [newcomer(turn)],
      topics: ["Fiction", newcomer(turn)],
    })),
    call("reader", "book", made("book")),
    ...["book", "author", "topic"].map((kind) => call("backend", `delete_${kind}`, made(kind))),
  ];
}

/**
 * @param {{users: number, starToken: string, newcomer: (turn: number) => string}} world
 * @returns {Case[]}
 */
export function makeCases(world) {
  return [reads, changes, passwords, library].flatMap((group) => group(world));
}
