// Notices and announcements carry whatever JSON their sender chose. This reads it.
import { kindOf } from "../ui/format.js";
import { accountHref, href } from "./routes.js";

/** @typedef {import("./app.js").Announcement} Announcement */

const REMEMBERED_BOOKS = 100;

/** @param {any} data @returns {string} */
export function dataText(data) {
  const text = [data, data?.text, data?.message, data?.title].find((x) => typeof x === "string");
  return text ?? JSON.stringify(data);
}

/** Anyone can announce {book}, but only an author or a topic speaks for the library. */
export function announcedBook(/** @type {Announcement} */ { user, data }) {
  return kindOf(user.id) === "user" ? undefined : data?.book;
}

/** @param {Announcement} announcement */
export function describeAnnouncement(announcement) {
  const book = announcedBook(announcement);
  return book
    ? { isBook: true, text: String(book.title), href: href("book", { id: book.id }) }
    : { isBook: false, text: dataText(announcement.data), href: accountHref(announcement.user.id) };
}

/**
 * A book is announced by each of its authors and topics; the listener hears of it once.
 * @param {import("../fanwire.js").Client} client
 * @param {(announcement: Announcement) => void} listener
 */
export function onAnnouncement(client, listener) {
  /** @type {string[]} */
  let heard = [];
  client.on("announcement", (announcement) => {
    const book = announcedBook(announcement);
    if (book && heard.includes(book.id)) {
      return;
    }
    heard = book ? [book.id, ...heard].slice(0, REMEMBERED_BOOKS) : heard;
    listener(announcement);
  });
}
