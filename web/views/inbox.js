import { PERSON_EVENTS } from "../app/alerts.js";
import { dataText } from "../app/messages.js";
import { accountHref, href } from "../app/routes.js";
import { h } from "../ui/dom.js";
import { displayName } from "../ui/format.js";
import { actionButton, tabs } from "../ui/forms.js";
import { pagedList } from "../ui/paged-list.js";
import { empty, pageHead } from "../ui/states.js";
import { age, avatar, nameOf } from "../ui/text.js";
import { iconBadge } from "../ui/toasts.js";
import { detailLine, followButton, handleOf, peopleList, personRow } from "./people.js";

/** @typedef {import("../app/app.js").App} App */
/**
 * @typedef {{seq: number, at: number} & ({type: "notice", data: unknown} |
 *   {type: import("../app/alerts.js").PersonEventName, user: import("../fanwire.js").Profile})} Item
 */

const TABS = [
  { tab: undefined, label: "Activity", build: activity },
  { tab: "requests", label: "Requests", build: requests },
  { tab: "sent", label: "Sent requests", build: sentRequests },
];

/** @param {App} app @param {URLSearchParams} query */
export function inboxView(app, query) {
  const current = TABS.find(({ tab }) => tab === query.get("tab")) ?? TABS[0];
  const links = TABS.map(({ tab, label }) => ({
    href: href("inbox", { tab }),
    label,
    isCurrent: tab === current.tab,
  }));
  return h(
    "div",
    { class: "narrow" },
    pageHead("Inbox"),
    h("div", { class: "card" }, tabs("Inbox", links), current.build(app)),
  );
}

/** What is shown counts as read, but stays marked as new until the reader leaves. @param {App} app */
function activity(app) {
  /** @type {number} */
  let readBefore;
  return pagedList({
    async load(paging) {
      const page = await app.client.call("inbox", paging);
      readBefore ??= page.read_seq;
      if (!paging.cursor && page.unread > 0 && page.items.length > 0 && !document.hidden) {
        await app.client.call("mark_read", { seq: page.items[0].seq });
        app.countUnread();
      }
      return page;
    },
    render: (/** @type {Item} */ item) => activityRow(app, item, item.seq > readBefore),
    whenEmpty: () => empty("inbox", "Nothing yet", "New fans, mutuals and notices collect here."),
    listen(changed, signal) {
      app.on("inbox", changed, signal);
      document.addEventListener("visibilitychange", changed, { signal });
    },
  }).element;
}

/** @param {App} app @param {Item} item @param {boolean} isNew */
function activityRow(app, item, isNew) {
  /** @param {string} title @param {import("../ui/dom.js").Child[]} message */
  const words = (title, ...message) =>
    h(
      "span",
      { class: "words" },
      h("span", { class: "message" }, isNew && h("span", { class: "unseen" }, "New: "), ...message),
      detailLine(title, age(item.at)),
    );
  const attributes = { class: `row ${isNew ? "new" : ""}` };
  if (item.type === "notice") {
    const text = words("Notice", h("bdi", {}, dataText(item.data)));
    return h("li", attributes, h("div", { class: "who" }, iconBadge("announce"), text));
  }
  const { user, type } = item;
  const { title, one } = PERSON_EVENTS[type];
  const text = words(title, nameOf(user), ` ${one}`);
  return h(
    "li",
    attributes,
    h("a", { class: "who", href: accountHref(user.id) }, avatar(user), text),
    type === "new_fan" && followButton(app, user),
    type === "follow_request" &&
      h("a", { class: "button follow", href: href("inbox", { tab: "requests" }) }, "Review"),
  );
}

/** @param {App} app */
function requests(app) {
  /** @param {import("./people.js").Entry} entry */
  function render({ user, at }) {
    /** @param {string} label @param {string} method @param {string} className */
    const answer = (label, method, className) =>
      actionButton(label, () => app.relations.change(method, user.id).then(() => row.remove()), {
        class: className,
        "aria-label": `${label} ${displayName(user)}`,
      });
    const row = personRow(
      user,
      [handleOf(user), age(at)],
      answer("Accept", "accept", "button primary"),
      answer("Decline", "reject", "button"),
    );
    return row;
  }
  return peopleList(
    app,
    "requests",
    {},
    {
      render,
      whenEmpty: () =>
        empty(
          "lock",
          "No requests",
          "When your account is private, people ask before they follow.",
        ),
      listen: (changed, signal) => app.on("inbox", changed, signal),
    },
  );
}

/** @param {App} app */
function sentRequests(app) {
  return peopleList(
    app,
    "requests",
    { sent: true },
    {
      render: ({ user, at }) => personRow(user, [handleOf(user), age(at)], followButton(app, user)),
      whenEmpty: () => empty("check", "You are not waiting for anyone"),
      listen: (changed, signal) => app.on("inbox", changed, signal),
    },
  );
}
