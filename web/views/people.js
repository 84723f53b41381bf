// The rows, buttons and lists through which every view shows people.
import { accountHref } from "../app/routes.js";
import { confirmDialog, openDialog } from "../ui/dialogs.js";
import { h, whileShown } from "../ui/dom.js";
import { displayName, kindOf } from "../ui/format.js";
import { actionButton, iconButton } from "../ui/forms.js";
import { pagedList } from "../ui/paged-list.js";
import { avatar, nameOf } from "../ui/text.js";

/** @typedef {import("../app/app.js").App} App */
/** @typedef {import("../fanwire.js").Profile} Profile */
/** @typedef {import("../fanwire.js").Relation} Relation */
/** @typedef {import("../ui/dom.js").Child} Child */
/** @typedef {{user: Profile, at: number}} Entry */

/** @param {Profile} user */
export function handleOf(user) {
  const handle = user.username && h("bdi", {}, `@${user.username}`);
  return { user: handle, author: "Author", topic: "Topic" }[kindOf(user.id)];
}

/** @param {Child[]} details Shown in one line, with dots between. */
export function detailLine(...details) {
  const parts = details.filter(Boolean).flatMap((detail) => [" · ", detail]);
  return h("span", { class: "details" }, ...parts.slice(1));
}

/** @param {Profile} user @param {Child[]} details @param {Child[]} controls */
export function personRow(user, details, ...controls) {
  const words = h("span", { class: "words" }, nameOf(user), detailLine(...details));
  const link = h("a", { class: "who", href: accountHref(user.id) }, avatar(user), words);
  return h("li", { class: "row" }, link, ...controls);
}

/** @param {Relation} relation */
function nextStep({ is_blocked, is_following, is_mutual, is_requested, is_fan }) {
  if (is_blocked) {
    return { method: "unblock", label: "Unblock" };
  }
  if (is_following || is_requested) {
    const label = is_mutual ? "Mutual" : is_following ? "Following" : "Requested";
    return { method: "unfollow", label, hint: is_following ? "Unfollow" : "Withdraw request" };
  }
  return { method: "follow", label: is_fan ? "Follow back" : "Follow" };
}

/** @param {App} app @param {Profile} user */
export function followButton(app, user) {
  if (user.id === app.me.id) {
    return null;
  }
  let method = "follow";
  const button = actionButton("Follow", () => app.relations.change(method, user.id), {
    class: "button follow pending",
  });
  /** @param {Relation} relation */
  function show(relation) {
    const step = nextStep(relation);
    method = step.method;
    button.textContent = step.label;
    button.title = step.hint ?? "";
    button.ariaLabel = `${step.label} ${displayName(user)}`;
    button.classList.remove("pending");
    button.classList.toggle("primary", method === "follow");
    button.classList.toggle("mutual", relation.is_mutual);
  }
  return whileShown((signal) => app.relations.listen(user.id, show, signal), button);
}

const QUESTIONS = {
  block: {
    submit: "Block",
    text: "You stop following each other, and they can’t follow you or see your lists.",
  },
  remove_fan: { submit: "Remove", text: "They are not told, and they can follow you again." },
};

/** @param {Relation} relation @returns {Array<[method: string, label: string, hint: string]>} */
function controlsFor({ is_muted, is_fan, is_blocked }) {
  /** @type {ReturnType<typeof controlsFor>} */
  const forFans = is_fan ? [["remove_fan", "Remove fan", "They stop following you."]] : [];
  return [
    is_muted
      ? ["unmute", "Unmute", "Get their alerts and announcements again."]
      : ["mute", "Mute", "No alerts or announcements from them. They can’t tell."],
    ...forFans,
    is_blocked
      ? ["unblock", "Unblock", "They can follow you again."]
      : ["block", "Block", "Cuts every tie between you."],
  ];
}

/**
 * Mute, remove and block.
 * @param {App} app
 * @param {Profile} user
 * @param {(method: string) => void} [onDone]
 */
export function moreButton(app, user, onDone) {
  /** @param {string} method */
  async function run(method) {
    const action = () => app.relations.change(method, user.id).then(() => onDone?.(method));
    if (method === "block" || method === "remove_fan") {
      const question = QUESTIONS[method];
      confirmDialog({ ...question, title: [`${question.submit} `, nameOf(user), "?"], action });
    } else {
      await action();
    }
  }
  async function open() {
    const { items } = await app.client.call("relation", { users: [user.id] });
    openDialog([nameOf(user)], (close) => {
      const buttons = controlsFor(items[0]).map(([method, label, hint]) => {
        const words = h("span", {}, h("strong", {}, label), h("small", {}, hint));
        return actionButton(words, () => (close(), run(method)), { class: `menu-${method}` });
      });
      return h("div", { class: "menu" }, ...buttons);
    });
  }
  const isOther = user.id !== app.me.id && kindOf(user.id) === "user";
  const label = `More about ${displayName(user)}`;
  return isOther ? iconButton("more", label, open) : h("span", { class: "icon-gap" });
}

/**
 * A paged list of people that also reloads when the user changes a relation or reconnects.
 * @param {App} app
 * @param {string} method
 * @param {object} params
 * @param {Omit<import("../ui/paged-list.js").Source<Entry>, "load">} source
 */
export function peopleList(app, method, params, source) {
  return pagedList({
    ...source,
    load: (paging) => app.client.call(method, { ...params, ...paging }),
    listen(changed, signal) {
      app.relations.changes.addEventListener("change", changed, { signal });
      app.on("reconnect", changed, signal);
      source.listen?.(changed, signal);
    },
  }).element;
}
