import { fill, h } from "../ui/dom.js";
import { searchBox } from "../ui/forms.js";
import { pagedList } from "../ui/paged-list.js";
import { empty, pageHead } from "../ui/states.js";
import { followButton, handleOf, moreButton, personRow } from "./people.js";
import { suggestionsCard } from "./suggestions.js";

/** @typedef {import("../app/app.js").App} App */
/** @typedef {import("../fanwire.js").Profile} Profile */

/** @param {App} app */
export function findView(app) {
  const search = peopleSearch(app, (user) => [followButton(app, user), moreButton(app, user)]);
  return h(
    "div",
    {},
    pageHead("Find people"),
    h(
      "div",
      { class: "columns" },
      h("div", { class: "side" }, suggestionsCard(app)),
      h("section", { class: "card", "aria-label": "People" }, search),
    ),
  );
}

/** @param {App} app @param {(user: Profile) => import("../ui/dom.js").Child[]} controls */
export function peopleSearch(app, controls) {
  const results = h("div", { class: "results" });
  /** @param {string} text */
  function search(text) {
    const q = text.replace(/^@/, "");
    const list = pagedList({
      load: (paging) =>
        app.hasPassword
          ? app.client.call("users", { ...paging, q: q || undefined })
          : findExactly(app, q),
      render: (/** @type {{user: Profile}} */ { user }) =>
        personRow(user, [handleOf(user)], ...controls(user)),
      whenEmpty: () =>
        app.hasPassword
          ? empty("search", "No one found", "Try the first letters of a username.")
          : empty("search", q ? "No one found" : "Look someone up", "Type a whole username."),
    });
    fill(results, list.element);
  }
  search("");
  return h("div", {}, searchBox("Search by username", search), results);
}

/** Where an app has its own login, the directory is closed to users. @param {App} app @param {string} username */
async function findExactly(app, username) {
  try {
    return { items: username ? [{ user: await app.client.call("user", { username }) }] : [] };
  } catch (error) {
    if (/** @type {import("../fanwire.js").FanwireError} */ (error).isTemporary) {
      throw error;
    }
    return { items: [] };
  }
}
