import { accountHref, href } from "../app/routes.js";
import { h } from "../ui/dom.js";
import { formatNumber, kindOf, plural, tintOf } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { card, deferred } from "../ui/states.js";
import { followButton, personRow } from "./people.js";

/** @typedef {import("../app/app.js").App} App */
/** @typedef {{id: string, name: string, books?: number}} Subject An author or a topic. */
/**
 * @typedef {{id: string, title: string, authors: Subject[], topics: Subject[], pages: number | null,
 *   price: string | null, isbn: string | null, description: string | null}} Book
 */

/** @param {Book} book */
const authorNames = ({ authors }) => authors.map(({ name }) => name).join(", ");

/** The catalog has no pictures, so each book gets a typeset cover. @param {Book} book */
function cover(book) {
  return h(
    "span",
    { class: "cover", "data-tint": tintOf(book.id), "aria-hidden": "true" },
    h("bdi", { class: "cover-title" }, book.title),
    h("bdi", { class: "cover-author" }, authorNames(book)),
  );
}

/** @param {Book} book */
export function bookTile(book) {
  const link = h(
    "a",
    { href: href("book", { id: book.id }) },
    cover(book),
    h("bdi", { class: "name" }, book.title),
    h("bdi", { class: "details" }, authorNames(book)),
  );
  return h("li", {}, link);
}

/** @param {Subject} subject @returns {import("../fanwire.js").Profile} */
export const asProfile = ({ id, name }) => ({ id, name, username: null, avatar: null });

/** @param {App} app @param {Subject} subject */
export function subjectRow(app, subject) {
  const kind = kindOf(subject.id) === "author" ? "Author" : "Topic";
  const detail = subject.books === undefined ? kind : plural(subject.books, "book");
  return personRow(asProfile(subject), [detail], followButton(app, asProfile(subject)));
}

/** @param {App} app @param {URLSearchParams} query */
export function bookView(app, query) {
  const page = deferred(async () => {
    /** @type {Book} */
    const book = await app.client.call("book", { book: query.get("id") });
    const subjects = [...book.authors, ...book.topics].map((each) => subjectRow(app, each));
    const follow = card("Hear of new books", {}, h("ul", { class: "rows" }, ...subjects));
    const side = subjects.length > 0 && h("div", { class: "side" }, follow);
    return h("div", { class: "columns" }, bookDetails(book), side);
  });
  const back = h("a", { class: "link back", href: href("library") }, icon("back"), "Library");
  return h("div", {}, back, page);
}

/** @param {Book} book */
function bookDetails(book) {
  const facts = [
    ["Pages", book.pages !== null && formatNumber(book.pages)],
    ["Price", book.price],
    ["ISBN", book.isbn],
  ].map(([label, value]) => value && h("div", {}, h("dt", {}, label), h("dd", {}, value)));
  const topics = book.topics.map(({ id, name }) =>
    h("a", { class: "chip", href: accountHref(id) }, h("bdi", {}, name)),
  );
  const words = h(
    "div",
    { class: "book-words" },
    h("h1", {}, h("bdi", {}, book.title)),
    h("p", { class: "quiet" }, h("bdi", {}, authorNames(book))),
    h("div", { class: "chips" }, ...topics),
    h("dl", { class: "facts" }, ...facts),
    book.description && h("p", { class: "message", dir: "auto" }, book.description),
  );
  return h("article", { class: "card book" }, cover(book), words);
}
