import { h } from "../ui/dom.js";
import { plural } from "../ui/format.js";
import { pagedList } from "../ui/paged-list.js";
import { empty, foldingCard } from "../ui/states.js";
import { followButton, personRow } from "./people.js";

/** @param {import("../app/app.js").App} app */
export function suggestionsCard(app) {
  const list = pagedList({
    load: () => app.client.call("suggestions", { limit: 5 }),
    /** @param {{user: import("../fanwire.js").Profile, followed_by: number}} item */
    render({ user, followed_by }) {
      const reason = `Followed by ${plural(followed_by, "person", "people")} you follow`;
      return personRow(user, [reason], followButton(app, user));
    },
    whenEmpty: () =>
      empty("people", "No suggestions yet", "They come from the people whom you follow."),
  });
  return foldingCard("Suggested for you", h("div", { class: "suggestions" }, list.element));
}
