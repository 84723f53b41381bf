// Addresses inside the app. They live in the fragment, so the server needs to know none of them.
import { kindOf } from "../ui/format.js";

/** @typedef {{view: string, query: URLSearchParams}} Route */

/** @param {string} view @param {Record<string, string | undefined>} [params] */
export function href(view, params = {}) {
  const given = Object.entries(params).filter(([, value]) => value);
  const query = new URLSearchParams(/** @type {string[][]} */ (given)).toString();
  return `#/${view}${query && `?${query}`}`;
}

/** The page of a person, an author or a topic. @param {string} id */
export function accountHref(id) {
  return {
    user: href("person", { id }),
    author: href("library", { author: id }),
    topic: href("library", { topics: id }),
  }[kindOf(id)];
}

/** @returns {Route} */
export function currentRoute() {
  const [, view = "", query] = /^#\/([^?]*)\??(.*)/.exec(location.hash) ?? [];
  return { view: view || "home", query: new URLSearchParams(query) };
}
