// Numbers that keep themselves current for as long as they are on the page.
import { h, whileShown } from "./dom.js";
import { formatNumber, MINUTE } from "./format.js";
import { liveNumber } from "./text.js";
import { every } from "./timing.js";

/** @typedef {import("../fanwire.js").Client} Client */

/** @param {Client} client @param {string} id @param {"fans" | "following" | "mutuals"} [name] */
export function liveCount(client, id, name = "fans") {
  const { element, set } = liveNumber();
  return whileShown(
    (signal) => client.watch([id], (counts) => set(counts[name]), { signal }),
    element,
  );
}

/** Fans gained since midnight where the reader is. @param {Client} client @param {string} id */
export function gainToday(client, id) {
  const element = h("span", { class: "number gain" }, "–");
  /** @type {{midnight: number, fans: number} | undefined} */
  let start;
  /** @type {number | undefined} */
  let fansNow;
  function show() {
    if (start && fansNow !== undefined) {
      const gain = fansNow - start.fans;
      element.textContent = `${gain < 0 ? "−" : "+"}${formatNumber(Math.abs(gain))}`;
      element.dataset.sign = `${Math.sign(gain)}`;
    }
  }
  async function findStart() {
    const midnight = new Date().setHours(0, 0, 0, 0);
    if (midnight !== start?.midnight) {
      // By the minute, as not every time zone begins its day on a whole hour.
      const params = { user: id, step: "minute", from: midnight - MINUTE, to: midnight - 1 };
      const { items } = await client.call("history", params).catch(() => ({ items: [] }));
      start = items[0] && { midnight, fans: items[0].fans };
      show();
    }
  }
  return whileShown((signal) => {
    findStart();
    every(MINUTE / 6, findStart, signal);
    client.watch([id], ({ fans }) => ((fansNow = fans), show()), { signal });
  }, element);
}
