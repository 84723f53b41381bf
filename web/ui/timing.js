/**
 * Runs at once after a quiet spell, then at most every `ms`. The last call is never dropped.
 * @param {number} ms
 * @param {() => unknown} run
 */
export function throttle(ms, run) {
  let isResting = false;
  let isWanted = false;
  return function ask() {
    isWanted = isResting;
    if (isResting) {
      return;
    }
    isResting = true;
    setTimeout(() => {
      isResting = false;
      if (isWanted) {
        ask();
      }
    }, ms);
    run();
  };
}

/**
 * Runs every `ms` while the tab is visible, until the signal aborts.
 * @param {number} ms
 * @param {() => unknown} run
 * @param {AbortSignal} signal
 */
export function every(ms, run, signal) {
  const timer = setInterval(() => document.hidden || run(), ms);
  signal.addEventListener("abort", () => clearInterval(timer));
}
