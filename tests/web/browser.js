// A server and a Chromium for one test file.
import assert from "node:assert/strict";
import { after, afterEach } from "node:test";
import { launchChromium } from "../support/chromium.js";
import { eventually, startServer } from "../support/harness.js";
import { TIMEOUT_MS } from "../support/wait.js";

export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 390, height: 780 };

/**
 * `open(path)` gives a window with storage of its own. After each test its windows are closed, and
 * it fails if a page threw or broke the Content-Security-Policy.
 */
export async function startBrowser() {
  const browser = await launchChromium();
  const faults = [];
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    assert.deepEqual(faults.splice(0), []);
  });
  after(() => browser.close());
  return async function open(url, options) {
    const defaults = { viewport: DESKTOP, locale: "en-US", ignoreHTTPSErrors: true };
    const context = await browser.newContext({ ...defaults, ...options });
    context.setDefaultTimeout(TIMEOUT_MS);
    context.on("weberror", (fault) => faults.push(fault.error().stack));
    context.on("console", (message) => {
      if (/Content Security Policy/i.test(message.text())) {
        faults.push(message.text());
      }
    });
    const page = await context.newPage();
    await page.goto(url);
    return page;
  };
}

export async function startSite(options = { login: "password" }) {
  const [server, open] = await Promise.all([startServer(options), startBrowser()]);
  after(() => server.stop());
  const backend = await server.backend();
  return {
    server,
    backend,
    open,
    /** The app, signed in as one of the harness's clients. */
    openAs: (user, view = "home", { url = server.url, ...options } = {}) =>
      open(`${url}/#${new URLSearchParams({ token: user.token, view })}`, options),
    /** Someone who never signs in, and so costs no password hash. */
    async addUser(id, fields) {
      await backend.call("put_user", { user: id, username: id, ...fields });
      return { id, call: (method, params) => backend.call(method, { ...params, as: id }) };
    },
  };
}

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const link = (scope, name) => scope.getByRole("link", { name, exact: true });
export const region = (page, name) => page.getByRole("region", { name, exact: true });
export const goTo = (page, name) => page.locator(".main-nav a", { hasText: name }).click();
export const toast = (page, text) => page.locator(".toast", { hasText: text }).first();

/** Waits until the locator matches exactly these texts. */
export function shows(locator, ...texts) {
  return eventually(async () => assert.deepEqual(await locator.allTextContents(), texts));
}

/** Waits until the names in a list are exactly these. */
export const lists = (scope, ...names) => shows(scope.locator(".row .name"), ...names);

export const counts = (page, fans, following, mutuals) =>
  shows(page.locator(".count-tabs .number"), `${fans}`, `${following}`, `${mutuals}`);
