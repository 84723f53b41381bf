// The web client of an app that has its own login.
import assert from "node:assert/strict";
import { test } from "node:test";
import { button, counts, goTo, lists, region, startSite } from "./browser.js";

const { server, open, openAs, addUser, backend } = await startSite({ login: "jwt" });

test("#token= signs in, leaves the address, and offers only what such a user may do", async () => {
  await addUser("auth0|b/c?d", { username: "bob", name: "Bob" });
  const page = await openAs(await server.signIn("ada", { claims: { name: "Ada" } }));
  await page.getByRole("heading", { name: "Ada" }).waitFor();
  assert.equal(new URL(page.url()).hash, "#/home");

  await goTo(page, "Find");
  await page.getByRole("searchbox").fill("@bob");
  await lists(region(page, "People"), "Bob");
  await page.getByRole("link", { name: "Bob" }).click();
  await button(page.locator(".profile"), "Follow Bob").click();
  await counts(page, 1, 0, 0);

  await goTo(page, "Settings");
  await page.getByRole("switch").waitFor();
  assert.equal(await page.locator("input").count(), 0);

  await backend.call("kick", { user: "ada" });
  await page.getByText("You are signed out.").waitFor();
});

test("a bad token and a password both lead to an explanation", async () => {
  const page = await open(`${server.url}/#token=${await server.token("ada", { exp: 1000 })}`);
  await page
    .getByRole("status")
    .getByText(/expired/)
    .waitFor();
  await page.getByLabel("Username").fill("ada");
  await page.getByLabel("Password").fill("any password");
  await button(page, "Sign in").click();
  await page.getByText("This site has its own login.").waitFor();
});
