import assert from "node:assert/strict";
import { test } from "node:test";
import { button, goTo, link, lists, shows, startSite, toast } from "./browser.js";

const { server, backend, openAs } = await startSite({ login: "jwt" });

const addBook = (title, authors, topics, more) =>
  backend.call("put_book", { title, authors, topics, ...more });
const titles = (page) => page.locator(".books .name");

await addBook("Tides", ["Squid"], ["Sea", "Poetry"], { price: "12.50", isbn: "000000006X" });
await addBook("Wrecks", ["Meerkat"], ["Sea", "Mystery"]);
await addBook("Odes", ["Squid"], ["Poetry"]);

test("browsing narrows by topics and by author, and opens a book", async () => {
  const page = await openAs(await server.signIn("browser"), "library");
  await shows(titles(page), "Odes", "Wrecks", "Tides");
  await link(page, "Sea").click();
  await shows(titles(page), "Wrecks", "Tides");
  await button(page, "More topics").click();
  await page.getByRole("searchbox").fill("poe");
  await lists(page.getByRole("dialog"), "Poetry");
  await page.getByRole("dialog").getByRole("link").click();
  await shows(titles(page), "Tides");
  await link(page, "Stop narrowing by Sea").click();
  await shows(titles(page), "Odes", "Tides");

  await titles(page).last().click();
  await shows(page.locator(".facts dd"), "12.50", "000000006X");
  await goTo(page, "Library");
  await link(page, "Authors").click();
  await lists(page.locator("main"), "Meerkat", "Squid");
  await page.getByRole("link", { name: "Meerkat" }).click();
  await shows(titles(page), "Wrecks");
});

test("someone who follows a topic and an author sees their new book arrive, once", async () => {
  const reader = await server.signIn("reader");
  const page = await openAs(reader, "library?tab=authors");
  await button(page, "Follow Meerkat").click();
  await button(page, "Following Meerkat").waitFor();
  await link(page, "Books").click();
  await link(page, "Mystery").click();
  await button(page, "Follow Mystery").click();
  await button(page, "Following Mystery").waitFor();
  await page.getByText("Fans: 1").waitFor();

  await addBook("The Second Acorn", ["Meerkat"], ["Mystery"]);
  await shows(titles(page), "The Second Acorn", "Wrecks");
  await reader.next("announcement");
  await reader.next("announcement");
  await backend.call("notify", { users: [reader.id], data: { text: "That is all" } });
  await toast(page, "That is all").waitFor();
  assert.equal(await page.locator(".toast", { hasText: "New book" }).count(), 1);
  await toast(page, "The Second Acorn").click();
  await page.getByRole("heading", { name: "The Second Acorn" }).waitFor();
});
