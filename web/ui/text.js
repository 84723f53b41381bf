// The small pieces that show a person, a time or a number.
import { h } from "./dom.js";
import { displayName, formatAge, formatNumber, kindOf, MINUTE, tintOf } from "./format.js";
import { icon } from "./icons.js";

/** @typedef {import("../fanwire.js").Profile} Profile */

/** Isolated, so that a right-to-left name cannot reorder its sentence. @param {Profile} user */
export const nameOf = (user) => h("bdi", { class: "name" }, displayName(user));

/** @param {Profile} user */
export function avatar(user) {
  const initial = [...displayName(user)][0].toUpperCase();
  return h(
    "span",
    { class: "avatar", "data-tint": tintOf(user.id), "aria-hidden": "true" },
    kindOf(user.id) === "topic" ? icon("tag") : initial,
    /^(https:\/\/|data:image\/)/i.test(user.avatar ?? "") &&
      h("img", {
        alt: "",
        loading: "lazy",
        src: user.avatar,
        onerror: (event) => event.target.remove(),
      }),
  );
}

/** @param {number} at */
export function age(at) {
  const date = new Date(at);
  return h("time", { datetime: date.toJSON(), title: date.toLocaleString() }, formatAge(at));
}

/** Keeps every `age` on the page current. */
export function startAging() {
  setInterval(() => {
    for (const time of document.querySelectorAll("time")) {
      const text = formatAge(Date.parse(time.dateTime));
      if (time.textContent !== text) {
        time.textContent = text;
      }
    }
  }, MINUTE / 2);
}

/** A count that nudges in the direction of each change. */
export function liveNumber() {
  const element = h("span", { class: "number" }, "–");
  const stillness = matchMedia("(prefers-reduced-motion: reduce)");
  /** @type {number | undefined} */
  let shown;
  /** @param {number} value */
  function set(value) {
    if (shown !== undefined && value !== shown && !stillness.matches) {
      const from = `translateY(${value > shown ? 0.08 : -0.08}em)`;
      element.animate({ transform: [from, "none"] }, { duration: 220, easing: "ease-out" });
    }
    shown = value;
    element.textContent = formatNumber(value);
  }
  return { element, set };
}

export function brand() {
  return h("span", { class: "brand" }, h("img", { src: "icon.svg", alt: "" }), "fanwire");
}
