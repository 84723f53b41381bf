import { fill, h } from "./dom.js";
import { describeError } from "./format.js";
import { icon } from "./icons.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {{picture: Node, title: Child, text?: Child[], href?: string}} Message */

const MAX_TOASTS = 3;
const SHOWN_MS = 6000;

export const toastRegion = h("div", { class: "toasts", role: "log", "aria-label": "Alerts" });

/**
 * @param {Message} message
 * @returns {(message: Message) => void} Changes the toast while it is still there.
 */
export function toast(message) {
  const body = h("a", { class: "toast-body" });
  const element = h("div", { class: "toast" }, body);
  const dismiss = () => element.remove();
  const close = h("button", { class: "icon-button", "aria-label": "Dismiss", onclick: dismiss });
  element.append(fill(close, icon("close")));
  /** @type {ReturnType<typeof setTimeout>} */
  let timer;
  function linger() {
    clearTimeout(timer);
    const expire = () => (element.matches(":hover, :focus-within") ? linger() : dismiss());
    timer = setTimeout(expire, SHOWN_MS);
  }
  /** @param {Message} message */
  function update({ picture, title, text, href }) {
    const words = h("span", {}, h("strong", {}, title), text && h("span", {}, ...text));
    fill(body, picture, words);
    if (href) {
      body.href = href;
    }
    linger();
  }
  update(message);
  body.addEventListener("click", dismiss);
  toastRegion.append(element);
  if (toastRegion.childElementCount > MAX_TOASTS) {
    toastRegion.firstElementChild?.remove();
  }
  return update;
}

/** @param {import("./icons.js").IconName} name */
export const iconBadge = (name) => h("span", { class: `avatar badge-${name}` }, icon(name));

/** @param {string} title */
export const toastDone = (title) => toast({ picture: iconBadge("check"), title });

/** @param {unknown} error */
export function toastError(error) {
  toast({ picture: iconBadge("alert"), title: "That didn’t work", text: [describeError(error)] });
}
