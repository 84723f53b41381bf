/** @typedef {import("../fanwire.js").Profile} Profile */

export const MINUTE = 60000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const numbers = new Intl.NumberFormat();
const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

/** @param {number} value */
export const formatNumber = (value) => numbers.format(value);

/** @param {number} at */
export const formatDate = (at) => dates.format(at);

/** @param {number} count @param {string} one */
export const plural = (count, one, many = `${one}s`) =>
  `${formatNumber(count)} ${count === 1 ? one : many}`;

/** @param {number} at */
export function formatAge(at) {
  const age = Date.now() - at;
  if (age < MINUTE) {
    return "just now";
  }
  if (age < HOUR) {
    return `${Math.floor(age / MINUTE)} min ago`;
  }
  return age < DAY ? `${Math.floor(age / HOUR)} h ago` : formatDate(at);
}

/** @param {Pick<Profile, "id" | "name"> & Partial<Profile>} user */
export const displayName = (user) => user.name || user.username || `User ${user.id}`;

/** Authors and topics are followed like people. @param {string} id */
export function kindOf(id) {
  return id.startsWith("author:") ? "author" : id.startsWith("topic:") ? "topic" : "user";
}

/** One of the six colours that the style sheets know as `data-tint`. @param {string} text */
export function tintOf(text) {
  return [...text].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 1009, 0) % 6;
}

/** The server's messages are clauses; a page shows sentences. @param {unknown} error */
export function describeError(error) {
  const message = error instanceof Error ? error.message : String(error);
  return `${message.charAt(0).toUpperCase()}${message.slice(1)}${/[.!?]$/.test(message) ? "" : "."}`;
}
