// A tour of every view, at both widths and in both themes, among users with awkward names.
// With FANWIRE_SCREENSHOTS set to a folder, it saves a picture of each.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import axe from "axe-core";
import { button, DESKTOP, PHONE, shows, startSite } from "./browser.js";

const MARKUP = `<img src=x onerror="alert(1)"><b>Eve</b>`;
const NAMES = [MARKUP, "W".repeat(50), "ليلى الأمين", "🦊 Fox", "Grace", "Linus", "Margaret"];
const LOOKS = [
  { name: "desktop-light", viewport: DESKTOP, colorScheme: "light", isAudited: true },
  { name: "desktop-dark", viewport: DESKTOP, colorScheme: "dark" },
  { name: "phone-light", viewport: PHONE, colorScheme: "light" },
  { name: "phone-dark", viewport: PHONE, colorScheme: "dark", isAudited: true },
];

const { server, backend, open, openAs, addUser } = await startSite();
const me = await server.signIn("ada");
const people = await Promise.all(NAMES.map((name, n) => addUser(`user${n}`, { name })));
const [eve, wide, layla, fox, grace, linus, margaret] = people;
for (const fan of [eve, wide, layla, fox, grace]) {
  await fan.call("follow", { user: me.id });
  await fan.call("follow", { user: linus.id });
}
await grace.call("follow", { user: eve.id });
await eve.call("follow", { user: grace.id });
await me.call("update_profile", { name: "Ada", surname: "Example", private: true });
await Promise.all([eve, grace].map(({ id }) => me.call("follow", { user: id })));
await me.call("mute", { user: wide.id });
await margaret.call("follow", { user: me.id });
await backend.call("notify", { users: [me.id], data: { text: MARKUP } });
const book = { authors: [MARKUP], topics: ["Sea", MARKUP], pages: 320, price: "12.50" };
const { id: bookId } = await backend.call("put_book", {
  ...book,
  title: MARKUP,
  description: MARKUP,
});
await backend.call("put_book", { title: "Tides", authors: ["Inky Squid"], topics: ["Sea"] });
const { token } = await me.call("share", { alerts: true });
const several = await backend.call("share", { users: [me.id, eve.id, linus.id] });

async function audit(page, name) {
  if (!(await page.evaluate(() => "axe" in window))) {
    await page.evaluate(axe.source);
  }
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  const serious = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${name}: ${id}: ${html}`));
  assert.deepEqual(serious, []);
}

async function inspect(page, name, ready) {
  await page.locator(ready).first().waitFor();
  await page.waitForFunction(() => !document.querySelector(".loading, .pending"));
  for (const { name: look, viewport, colorScheme, isAudited } of LOOKS) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    assert.ok(width <= viewport.width, `${name} is ${width} wide in ${look}`);
    if (isAudited) {
      await audit(page, `${name} in ${look}`);
    }
    if (process.env.FANWIRE_SCREENSHOTS) {
      await page.screenshot({ path: join(process.env.FANWIRE_SCREENSHOTS, `${look}-${name}.png`) });
    }
  }
  assert.equal(await page.locator('b, img[src="x"]').count(), 0, `${name} parsed a name as HTML`);
}

test("signing in and up", async () => {
  const page = await open(server.url);
  await inspect(page, "sign-in", "form");
  await button(page, "Create an account").click();
  await inspect(page, "sign-up", "form");
});

test("the app's views", async () => {
  const page = await openAs(me);
  await page.locator(".profile").waitFor();
  await eve.call("announce", { data: { text: MARKUP } });
  await shows(page.locator(".toast-body > :last-child > *"), MARKUP, MARKUP);
  await inspect(page, "home", ".row");
  await page.reload();
  for (const [name, route, ready] of [
    ["person", `person?id=${eve.id}`, ".tag"],
    ["find", "find", ".results .row"],
    ["inbox", "inbox", ".row.new"],
    ["requests", "inbox?tab=requests", "text=Decline"],
    ["sent", "inbox?tab=sent", ".empty"],
    ["dashboard", "dashboard", "canvas"],
    ["library", "library?topics=topic:1", ".filters"],
    ["authors", "library?tab=authors", ".results .row"],
    ["book", `book?id=${bookId}`, ".book"],
    ["settings", "settings", ".switch"],
    ["unknown", "person?id=nobody", "text=Nothing here"],
  ]) {
    await page.goto(`${server.url}/#/${route}`);
    await inspect(page, name, ready);
  }
});

test("on a phone, the side cards unfold", async () => {
  const page = await openAs(me, "home", { viewport: PHONE });
  await button(page, "Suggested for you").waitFor();
  assert.equal(await button(page, "Follow Linus").isVisible(), false);
  await button(page, "Suggested for you").click();
  await button(page, "Follow Linus").waitFor();
});

test("the dialogs", async () => {
  const page = await openAs(me, `person?id=${eve.id}`);
  await button(page, `More about ${MARKUP}`).click();
  await inspect(page, "menu", "dialog .menu");
  await page.getByRole("button", { name: "Block" }).click();
  await inspect(page, "confirm", "dialog form");
  await page.goto(`${server.url}/#/dashboard`);
  await button(page, "Add account").click();
  await inspect(page, "compare", "dialog .row");
  await page.keyboard.press("Escape");
  await button(page, "New link").click();
  await button(page, "Create link").click();
  await inspect(page, "share", "dialog .copy");
});

test("the wall and the overlay", async () => {
  await me.call("update_profile", { private: false });
  for (const name of ["wall", "overlay"]) {
    const page = await open(`${server.url}/${name}#token=${token}`);
    await page.locator(".number").first().waitFor();
    await (await addUser(`${name}_fan`, { name: MARKUP })).call("follow", { user: me.id });
    await inspect(page, name, ".fan-alert");
  }
  await inspect(await open(`${server.url}/wall#token=${several.token}`), "several", "canvas");
  await inspect(await open(`${server.url}/wall`), "no-token", ".empty");
});
