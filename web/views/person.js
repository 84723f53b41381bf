// One's own page and other people's: who it is, live counts, and the lists.
import { href } from "../app/routes.js";
import { fill, h, whileShown } from "../ui/dom.js";
import { displayName, formatDate, formatNumber } from "../ui/format.js";
import { choice } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { card, deferred, empty, foldingCard } from "../ui/states.js";
import { age, avatar, liveNumber } from "../ui/text.js";
import { announcementsCard } from "./announcements.js";
import { detailLine, followButton, handleOf, moreButton, peopleList, personRow } from "./people.js";
import { suggestionsCard } from "./suggestions.js";

/** @typedef {import("../app/app.js").App} App */
/** @typedef {import("../app/app.js").Account} Account */
/** @typedef {"fans" | "following" | "mutuals"} ListName */

const LABELS = { fans: "Fans", following: "Following", mutuals: "Mutuals" };
const WHEN_EMPTY = {
  fans: { none: "No fans yet", hint: "New fans appear here as they arrive." },
  following: { none: "Not following anyone", hint: "Find someone to follow." },
  mutuals: {
    none: "No mutuals yet",
    hint: "Follow a fan back, and you are mutuals.",
  },
};
const LIST_NAMES = /** @type {ListName[]} */ (Object.keys(LABELS));

/** @param {App} app @param {URLSearchParams} query */
export function homeView(app, query) {
  return accountPage(app, app.me.id, query);
}

/** @param {App} app @param {URLSearchParams} query */
export function personView(app, query) {
  return accountPage(app, query.get("id") ?? app.me.id, query);
}

/** @param {App} app @param {string} id @param {URLSearchParams} query */
function accountPage(app, id, query) {
  return deferred(async () => {
    /** @type {Account} */
    const user = await app.client.call("user", { user: id });
    const listName = LIST_NAMES.find((name) => name === query.get("list")) ?? "fans";
    const lists = h("div");
    const showList = (/** @type {ListName} */ name) => fill(lists, listCard(app, user, name));
    showList(listName);
    const head = h(
      "section",
      { class: "card profile" },
      identity(app, user),
      countTabs(app, user, listName, showList),
    );
    const side =
      id === app.me.id ? [announcementsCard(app), suggestionsCard(app)] : [commonCard(app, user)];
    return h("div", { class: "columns" }, head, h("div", { class: "stack side" }, ...side), lists);
  });
}

/** @param {App} app @param {Account} user */
function identity(app, user) {
  const isMe = user.id === app.me.id;
  const fullName = [displayName(user), user.name && user.surname].filter(Boolean).join(" ");
  const words = h(
    "div",
    { class: "words" },
    h("h1", {}, h("bdi", {}, fullName)),
    detailLine(handleOf(user), user.created > 0 && `Joined ${formatDate(user.created)}`),
    h(
      "div",
      { class: "tags" },
      user.private && h("span", { class: "tag" }, icon("lock"), "Private"),
      !isMe && relationTags(app, user),
    ),
  );
  const controls = isMe
    ? [h("a", { class: "button", href: href("settings") }, "Edit profile")]
    : [followButton(app, user), moreButton(app, user)];
  const buttons = h("div", { class: "buttons" }, ...controls);
  return h("div", { class: "identity" }, avatar(user), words, buttons);
}

/** @param {App} app @param {Account} user */
function relationTags(app, user) {
  /** @param {import("../fanwire.js").Relation} relation */
  function show({ fan_rank, is_fan, is_muted, is_blocked }) {
    const tag = (/** @type {string} */ text, kind = "") =>
      h("span", { class: `tag ${kind}` }, text);
    fill(
      element,
      fan_rank !== null && tag(`You are fan number ${formatNumber(fan_rank)}`, "accent"),
      is_fan && tag("Follows you"),
      is_muted && tag("Muted"),
      is_blocked && tag("Blocked"),
    );
  }
  const element = whileShown((signal) => {
    app.relations.listen(user.id, show, signal);
    // No event tells of an unfollow or of an earlier fan leaving, but their counts change.
    app.client.watch([user.id], () => app.relations.refresh(user.id), { signal });
  });
  return element;
}

/**
 * The three counts, which also choose the list.
 * @param {App} app
 * @param {Account} user
 * @param {ListName} chosen
 * @param {(name: ListName) => void} onChoose
 */
function countTabs(app, user, chosen, onChoose) {
  const group = choice("Lists", LABELS, chosen, (list) => {
    const isMe = user.id === app.me.id;
    const address = isMe ? href("home", { list }) : href("person", { id: user.id, list });
    history.replaceState(null, "", address);
    onChoose(list);
  });
  group.className = "count-tabs";
  const numbers = LIST_NAMES.map(() => liveNumber());
  numbers.forEach(({ element }, index) => group.children[index].prepend(element, " "));
  /** @param {import("../fanwire.js").Counts} counts */
  const show = (counts) => LIST_NAMES.forEach((name, index) => numbers[index].set(counts[name]));
  show(user);
  return whileShown((signal) => app.client.watch([user.id], show, { signal }), group);
}

/** @param {App} app @param {Account} owner @param {ListName} name */
function listCard(app, owner, name) {
  const { none, hint } = WHEN_EMPTY[name];
  const body = h("div");
  const isMine = owner.id === app.me.id;
  /** @param {import("./people.js").Entry} entry */
  function render({ user, at }) {
    // Far down a list nothing reloads by itself, but whom one has just sent away must go.
    const more = moreButton(app, user, (method) => {
      if (isMine && (method === "block" || (method === "remove_fan" && name !== "following"))) {
        row.remove();
      }
    });
    const row = personRow(user, [handleOf(user), age(at)], followButton(app, user), more);
    return row;
  }
  /** @param {string} order */
  function show(order) {
    const list = peopleList(
      app,
      name,
      { user: owner.id, order },
      {
        render,
        whenEmpty: () => empty("people", none, isMine ? hint : undefined),
        listen: (changed, signal) => onCountChange(app, owner.id, name, changed, signal),
      },
    );
    fill(body, list);
  }
  show("newest");
  const action = choice("Order", { newest: "Newest", oldest: "Oldest" }, "newest", show);
  return card(LABELS[name], { action }, body);
}

/**
 * @param {App} app
 * @param {string} id
 * @param {ListName} name
 * @param {() => void} changed
 * @param {AbortSignal} signal
 */
export function onCountChange(app, id, name, changed, signal) {
  /** @type {number | undefined} */
  let last;
  /** @param {import("../fanwire.js").Counts} counts */
  function compare(counts) {
    if (last !== undefined && counts[name] !== last) {
      changed();
    }
    last = counts[name];
  }
  app.client.watch([id], compare, { signal });
}

/** @param {App} app @param {Account} other */
function commonCard(app, other) {
  const list = peopleList(
    app,
    "common",
    { user: other.id },
    {
      render: ({ user }) => personRow(user, [handleOf(user)]),
      whenEmpty: () => empty("people", "No one in common yet"),
      listen: (changed, signal) => onCountChange(app, other.id, "following", changed, signal),
    },
  );
  return foldingCard("You both follow", h("div", { class: "scrolls" }, list));
}
