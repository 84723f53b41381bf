// Turns a flood of events into "Ada and 999 others". Counting an event touches no DOM.
import { plural } from "./format.js";
import { nameOf } from "./text.js";
import { throttle } from "./timing.js";

/** @typedef {{user: import("../fanwire.js").Profile, count: number}} Burst */

const QUIET_MS = 1500;
const LONGEST_MS = 10000;
const REDRAW_MS = 200;

/**
 * @param {(burst: Burst) => (burst: Burst) => void} show Shows a burst's first event, and returns
 *   the function that shows it as it grows.
 * @returns {(event: {user: Burst["user"]}) => void}
 */
export function gatherBursts(show) {
  /** @type {{burst: Burst, firstAt: number, lastAt: number, redraw(): void} | undefined} */
  let open;
  return ({ user }) => {
    const now = performance.now();
    if (open && now - open.lastAt < QUIET_MS && now - open.firstAt < LONGEST_MS) {
      open.burst.count++;
      open.lastAt = now;
      open.redraw();
      return;
    }
    const burst = { user, count: 1 };
    const update = show(burst);
    open = { burst, firstAt: now, lastAt: now, redraw: throttle(REDRAW_MS, () => update(burst)) };
  };
}

/** @param {Burst} burst */
export function burstNames({ user, count }) {
  return [nameOf(user), count > 1 && ` and ${plural(count - 1, "other")}`];
}
