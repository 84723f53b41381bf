// Waiting with a deadline, so that a test fails with its cause and never hangs.
import { setTimeout as pause } from "node:timers/promises";

/** Generous, as a sanitized server on a busy machine is slow. Only a failing test waits it out. */
export const TIMEOUT_MS = Number(process.env.FANWIRE_TEST_TIMEOUT_MS ?? 20_000);

function timedOut(what, timeout, cause) {
  const text = typeof what === "function" ? what() : what;
  return new Error(`gave up after ${timeout} ms waiting for ${text}`, { cause });
}

/** Settles as `promise` does, or rejects naming `what` (text, or a function that gives it). */
export function withDeadline(promise, what, timeout = TIMEOUT_MS) {
  let timer;
  const deadline = new Promise((_, reject) => {
    timer = setTimeout(() => reject(timedOut(what, timeout)), timeout);
  });
  return Promise.race([promise, deadline]).finally(() => clearTimeout(timer));
}

/**
 * Polls `check` until it gives a truthy value, and returns that. A throw counts as "not yet".
 * `options` is a description, a timeout in ms, or `{ what, timeout, interval }`.
 */
export async function waitFor(check, options = {}) {
  const shorthand = { string: { what: options }, number: { timeout: options } }[typeof options];
  const { what = String(check), timeout = TIMEOUT_MS, interval = 20 } = shorthand ?? options;
  const end = Date.now() + timeout;
  for (;;) {
    let failure;
    try {
      const value = await check();
      if (value) {
        return value;
      }
    } catch (error) {
      failure = error;
    }
    if (Date.now() >= end) {
      throw timedOut(failure ? `${what}\nlast: ${failure.message}` : what, timeout, failure);
    }
    await pause(interval);
  }
}

/** Repeats `assertions` until they hold. */
export function eventually(assertions, timeout = TIMEOUT_MS) {
  const holds = async () => {
    await assertions();
    return true;
  };
  return waitFor(holds, { what: "the assertions to hold", timeout });
}
