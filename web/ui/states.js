// What a part of the page shows while it has nothing to show.
import { fill, h, uniqueId } from "./dom.js";
import { describeError } from "./format.js";
import { icon } from "./icons.js";

/** @typedef {import("./dom.js").Child} Child */

export function loading(rows = 3) {
  return h(
    "div",
    { class: "loading", role: "status", "aria-label": "Loading" },
    ...Array.from({ length: rows }, () => h("div")),
  );
}

/**
 * @param {import("./icons.js").IconName} iconName
 * @param {string} title
 * @param {string} [text]
 * @param {Child} [action]
 */
export function empty(iconName, title, text, action) {
  return h(
    "div",
    { class: "empty" },
    icon(iconName),
    h("strong", {}, title),
    text && h("p", {}, text),
    action,
  );
}

/** @param {any} error @param {() => unknown} retry */
export function failure(error, retry) {
  if (error.reason === "private") {
    return empty("lock", "This account is private", "Only its fans can see its lists.");
  }
  if (error.code === 403) {
    return empty("lock", "You can’t see this", describeError(error));
  }
  if (error.code === 404) {
    return empty("search", "Nothing here", describeError(error));
  }
  const button = h("button", { class: "button", onclick: retry }, "Try again");
  return empty("alert", "That didn’t load", describeError(error), button);
}

/**
 * Shows a placeholder, then what `build` gives, or its failure with a way to try again.
 * @param {() => Promise<Child>} build
 */
export function deferred(build) {
  const element = h("div", { class: "deferred" });
  async function load() {
    fill(element, loading());
    fill(element, await build().catch((error) => failure(error, load)));
  }
  load();
  return element;
}

/**
 * @param {string} title
 * @param {{action?: Child, className?: string}} options
 * @param {Child[]} children
 */
export function card(title, { action, className = "" }, ...children) {
  const id = uniqueId();
  return h(
    "section",
    { class: `card ${className}`, "aria-labelledby": id },
    h("header", { class: "card-head" }, h("h2", { id }, title), action),
    ...children,
  );
}

/**
 * A card beside an endless list. Such a list has no "below", so on a narrow screen the card comes
 * first, folded up to its title.
 * @param {string} title
 * @param {Child[]} children
 */
export function foldingCard(title, ...children) {
  const attributes = { class: "icon-button fold", "aria-label": title, "aria-expanded": "false" };
  const action = h("button", attributes, icon("down"));
  const element = card(title, { action, className: "folding" }, ...children);
  action.addEventListener("click", () => {
    action.ariaExpanded = `${element.classList.toggle("unfolded")}`;
  });
  return element;
}

/** @param {string} title @param {string} [text] */
export function pageHead(title, text) {
  const lead = text && h("p", { class: "quiet" }, text);
  return h("header", { class: "page-head" }, h("h1", {}, title), lead);
}
