// Signing up, following and being told, as two people at two browsers do it over wss.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PASSWORD } from "../support/harness.js";
import { button, counts, goTo, lists, region, shows, startSite, toast } from "./browser.js";
import { startRelay } from "./relay.js";

const { server, open, openAs, addUser, backend } = await startSite({
  login: "password",
  tls: true,
  limits: true,
});

async function signUp(username, name) {
  const page = await open(server.url);
  await button(page, "Create an account").click();
  await page.getByLabel("Username").fill(username);
  await page.getByLabel("Name", { exact: true }).fill(name);
  await page.getByLabel("Password").fill(PASSWORD);
  const socket = page.waitForEvent("websocket");
  await button(page, "Sign up").click();
  assert.match((await socket).url(), /^wss:/);
  await counts(page, 0, 0, 0);
  return page;
}

test("a follow shows New fan, and the follow back shows Now mutual in both windows", async () => {
  const [ada, bob] = await Promise.all([signUp("ada", "Ada"), signUp("bob", "Bob")]);
  await goTo(bob, "Find");
  await bob.getByRole("searchbox").fill("AD");
  await lists(region(bob, "People"), "Ada");
  await button(bob, "Follow Ada").click();

  await toast(ada, "New fanBob followed you").waitFor();
  await counts(ada, 1, 0, 0);
  await shows(ada.locator(".badge"), "1 unread");
  await button(ada, "Follow back Bob").click();

  await toast(ada, "Now mutualBob and you").waitFor();
  await toast(bob, "Now mutualAda and you").waitFor();
  await button(bob, "Mutual Ada").waitFor();
  await counts(ada, 1, 1, 1);

  await goTo(ada, "Inbox");
  await shows(
    ada.locator(".row.new .message"),
    "New: Bob and you follow each other",
    "New: Bob followed you",
  );
  await ada.locator(".badge").waitFor({ state: "hidden" });
});

test("signing in by keyboard: a wrong password is explained, and the right one lasts", async () => {
  await server.signIn("cleo");
  const page = await open(server.url);
  await page.locator("input:focus").waitFor();
  await page.keyboard.type("cleo");
  await page.keyboard.press("Tab");
  await page.keyboard.type("not the password\n");
  await page
    .getByRole("alert")
    .getByText(/password/i)
    .waitFor();
  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await counts(page, 0, 0, 0);

  await page.reload();
  await counts(page, 0, 0, 0);
  for (const key of ["Tab", "Tab", "Tab", "Enter"]) {
    await page.keyboard.press(key);
  }
  await page.locator("main:focus").getByRole("heading", { name: "Find people" }).waitFor();

  await goTo(page, "Settings");
  await button(page, "Sign out").click();
  await page.getByText("You are signed out.").waitFor();
  assert.equal(await page.evaluate(() => localStorage.getItem("fanwire.token")), null);
});

test("after a lost connection the page says so, returns, and shows what it missed", async () => {
  const [dora, eli, fay] = await Promise.all([
    server.signIn("dora"),
    ...["eli", "fay"].map((id) => addUser(id)),
  ]);
  const relay = await startRelay(server);
  const page = await openAs(dora, "home", { url: relay.url });
  await counts(page, 0, 0, 0);
  await page.getByText("No fans yet").waitFor();

  relay.cut();
  await shows(page.locator(".connection"), "Reconnecting…");
  await eli.call("follow", { user: dora.id });
  await backend.call("notify", { users: [dora.id], data: { text: "While you were away" } });
  relay.mend();

  await shows(page.locator(".connection"), "Live");
  await toast(page, "eli followed you").waitFor();
  await toast(page, "While you were away").waitFor();
  await shows(page.locator(".badge"), "2 unread");
  await fay.call("follow", { user: dora.id });
  await counts(page, 2, 0, 0);
  await lists(region(page, "Fans"), "fay", "eli");

  relay.freeze();
  await goTo(page, "Settings");
  await page.getByRole("status", { name: "Loading" }).waitFor();
  relay.cut();
  await page.getByText("That didn’t load").waitFor();
  relay.mend();
  await button(page, "Try again").click();
  await button(page, "Save profile").waitFor();
  relay.stop();
});
