// Building the page. Strings become text nodes and nothing is parsed as HTML, so names stay text.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>}
 *   [attributes] A function under `onclick` listens for `click`. False and null are left out.
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name.slice("on".length), value);
    } else if (value !== false && value != null) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  return fill(element, ...children);
}

/**
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(.../** @type {Array<Node | string>} */ (children.filter(Boolean)));
  return parent;
}

/**
 * Like `fill`, but leaves alone the children that stay in place, so that they keep the focus.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function arrange(parent, children) {
  [...parent.children].filter((old) => !children.includes(old)).forEach((old) => old.remove());
  children.forEach((child, index) => {
    if (parent.children[index] !== child) {
      parent.insertBefore(child, parent.children[index] ?? null);
    }
  });
}

let lastId = 0;
export const uniqueId = () => `id-${++lastId}`;

class Lifetime extends HTMLElement {
  /** @type {(signal: AbortSignal) => void} */
  start = () => {};
  /** @type {AbortController | null} */
  #running = null;

  connectedCallback() {
    if (!this.#running) {
      this.#running = new AbortController();
      this.start(this.#running.signal);
    }
  }

  disconnectedCallback() {
    // An element that is only being moved is back by then.
    queueMicrotask(() => {
      if (!this.isConnected) {
        this.#running?.abort();
        this.#running = null;
      }
    });
  }
}
customElements.define("while-shown", Lifetime);

/**
 * Ties listeners, watches and timers to a part of the page: `start` runs when the part is added,
 * and its signal aborts when the part is removed.
 * @param {(signal: AbortSignal) => void} start
 * @param {Child[]} children
 */
export function whileShown(start, ...children) {
  return fill(Object.assign(new Lifetime(), { start }), ...children);
}
