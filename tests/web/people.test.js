// Lists, a person's page, and the controls over who follows.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, PASSWORD } from "../support/harness.js";
import { button, counts, goTo, lists, region, shows, startSite, toast } from "./browser.js";

const { server, openAs, addUser, backend } = await startSite();

async function choose(page, name, control) {
  await button(page, `More about ${name}`).click();
  await page.getByRole("dialog").getByRole("button", { name: control }).click();
}

test("a person's page shows fan rank and whom both follow; other tabs agree", async () => {
  const me = await server.signIn("reader");
  const [star, early, shared, niche] = await Promise.all(
    ["star", "early", "shared", "niche"].map((id) => addUser(id)),
  );
  await early.call("follow", { user: star.id });
  // In the order of their ids, which is also how follows of one millisecond are ordered.
  await star.call("follow", { user: niche.id });
  await star.call("follow", { user: shared.id });
  await me.call("follow", { user: shared.id });

  const page = await openAs(me, "person?id=star");
  await lists(region(page, "You both follow"), "shared");
  await button(page, "Follow star").click();
  await page.getByText("You are fan number 2").waitFor();
  await lists(region(page, "Fans"), "reader", "early");
  await button(page, "Oldest").click();
  await lists(region(page, "Fans"), "early", "reader");
  await button(page, "2 Following").click();
  await lists(region(page, "Following"), "shared", "niche");

  await me.call("follow", { user: niche.id });
  await button(page, "Following niche").waitFor();
  await me.call("unfollow", { user: niche.id });
  await goTo(page, "Home");
  const suggestions = region(page, "Suggested for you");
  await lists(suggestions, "niche");
  await suggestions.getByText("Followed by 1 person you follow").waitFor();
});

test("mute, remove fan and block, and undoing them in the settings", async () => {
  const me = await server.signIn("guarded");
  for (const id of ["loud", "stale", "rude"]) {
    await (await addUser(id)).call("follow", { user: me.id });
  }
  const page = await openAs(me);
  await choose(page, "loud", "Mute");
  await choose(page, "stale", "Remove fan");
  await button(page, "Remove").click();
  await choose(page, "rude", "Block");
  await button(page, "Block").click();
  await counts(page, 1, 0, 0);
  await lists(region(page, "Fans"), "loud");

  await goTo(page, "Settings");
  await lists(region(page, "Blocked"), "rude");
  await lists(region(page, "Muted"), "loud");
  await button(page, "Unblock rude").click();
  await button(page, "Unmute loud").click();
  await page.getByText("You have blocked no one.").waitFor();
  await page.getByText("You have muted no one.").waitFor();
  assert.equal((await me.call("blocked")).total + (await me.call("muted")).total, 0);
});

test("a private account hides its lists until it accepts a request", async () => {
  const [owner, asker] = await Promise.all([server.signIn("owner"), server.signIn("asker")]);
  const ownerPage = await openAs(owner, "settings");
  await ownerPage.getByRole("switch").click();
  await ownerPage.getByRole("switch", { checked: true }).waitFor();

  const askerPage = await openAs(asker, `person?id=${owner.id}`);
  await region(askerPage, "Fans").getByText("This account is private").waitFor();
  await button(askerPage, "Follow owner").click();
  await button(askerPage, "Requested owner").waitFor();

  await toast(ownerPage, "asker asks to follow you").click();
  await (await addUser("stranger")).call("follow", { user: owner.id });
  await button(ownerPage, "Decline stranger").click();
  await button(ownerPage, "Accept asker").click();
  await ownerPage.getByText("No requests").waitFor();

  await toast(askerPage, "Request accepted").waitFor();
  await button(askerPage, "Following owner").waitFor();
  await lists(region(askerPage, "Fans"), "asker");
});

test("an announcement reaches a fan's page", async () => {
  const [speaker, fan] = await Promise.all([server.signIn("speaker"), server.signIn("listener")]);
  await fan.call("follow", { user: speaker.id });
  const page = await openAs(speaker);
  await speaker.call("follow", { user: fan.id });
  await page.getByRole("textbox", { name: "Announcement" }).fill("On air at nine");
  await button(page, "Announce").click();
  assert.deepEqual((await fan.next("announcement")).data, { text: "On air at nine" });

  await fan.call("announce", { data: { text: "I will be there" } });
  await toast(page, "listenerI will be there").waitFor();
  await shows(
    region(page, "Announcements").locator(".message"),
    "I will be there",
    "On air at nine",
  );
});

test("settings change the profile, the theme and the password, and delete the account", async () => {
  const me = await server.signIn("changer");
  const page = await openAs(me, "settings");
  await page.getByLabel("Name", { exact: true }).fill("Grace");
  await button(page, "Save profile").click();
  await shows(page.locator(".account .name"), "Grace");
  await page.getByLabel("Name", { exact: true }).fill("");
  await button(page, "Save profile").click();
  await shows(page.locator(".account .name"), "changer");

  await button(page, "Dark").click();
  await page.reload();
  await button(page, "Dark").waitFor();
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).colorScheme), "dark");

  await page.getByLabel("Current password").fill(PASSWORD);
  await page.getByLabel("New password").fill("another good password");
  await button(page, "Change password").click();
  await toast(page, "Password changed").waitFor();

  await button(page, "Delete account").click();
  await page.getByLabel("Your password").fill(PASSWORD);
  await button(page, "Delete for good").click();
  await page
    .getByRole("dialog")
    .getByRole("alert")
    .getByText(/password/i)
    .waitFor();
  await page.getByLabel("Your password").fill("another good password");
  await button(page, "Delete for good").click();
  await page.getByRole("heading", { name: "Welcome back" }).waitFor();
  await assert.rejects(backend.call("user", { user: me.id }), { reason: "unknown_user" });
});

test("a thousand new fans are one toast, and their list scrolls to its end", async () => {
  const me = await server.signIn("famous");
  const ada = await addUser("ada", { name: "Ada" });
  const crowd = await Promise.all(Array.from({ length: 999 }, (_, n) => addUser(`fan${n}`)));
  const page = await openAs(me);
  await page.getByText("No fans yet").waitFor();
  await page.evaluate(() => {
    window.toastChanges = 0;
    const observer = new MutationObserver((changes) => (window.toastChanges += changes.length));
    observer.observe(document.querySelector(".toasts"), { childList: true, subtree: true });
  });

  await ada.call("follow", { user: me.id });
  await Promise.all(crowd.map((fan) => fan.call("follow", { user: me.id })));
  await shows(page.locator(".toast"), "ANew fanAda and 999 others followed you");
  await counts(page, "1,000", 0, 0);
  assert.ok((await page.evaluate(() => window.toastChanges)) < 100, "work does not grow by event");

  await page.reload();
  const names = page.locator(".list-page .row .name");
  await names.first().waitFor();
  assert.ok((await names.count()) <= 120, "pages load only as they are needed");
  await eventually(async () => {
    await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
    assert.equal(await names.count(), 1000);
  }, 60_000);
  assert.equal(new Set(await names.allTextContents()).size, 1000);
  const isDrawn = (name) => name.checkVisibility({ contentVisibilityAuto: true });
  await eventually(async () => assert.equal(await names.nth(300).evaluate(isDrawn), false));

  await (await addUser("latest")).call("follow", { user: me.id });
  await button(page, "Show changes").click();
  await shows(names.first(), "latest");
});
