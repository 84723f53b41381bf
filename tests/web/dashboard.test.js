// The dashboard, and what its share links open: the wall, the overlay and <fan-count>.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { eventually } from "../support/harness.js";
import { button, lists, region, shows, startSite } from "./browser.js";

let otherSitePage = "";
const otherSite = createServer((_, response) =>
  response.setHeader("content-type", "text/html; charset=utf-8").end(otherSitePage),
);
await once(otherSite.listen(0, "127.0.0.1").unref(), "listening");
const otherOrigin = `http://127.0.0.1:${otherSite.address().port}`;

const { server, open, openAs, addUser } = await startSite({
  login: "password",
  flags: ["--allow-origin", otherOrigin],
});

async function newFan(id, account) {
  const fan = await addUser(id);
  await fan.call("follow", { user: account.id });
  return fan;
}

test("counts, gains, the chart, newest fans, a comparison and the ranking all move", async () => {
  const me = await server.signIn("host");
  const rival = await addUser("rival");
  await newFan("first", rival);
  const page = await openAs(me, "dashboard");
  await shows(page.locator(".tile dd"), "0", "+0", "0", "0");
  await lists(region(page, "Ranking"), "rival");

  await newFan("second", me);
  await newFan("third", me);
  await shows(page.locator(".tile dd"), "2", "+2", "0", "0");
  await lists(region(page, "Newest fans"), "third", "second");
  await lists(region(page, "Ranking"), "host", "rival");
  await page.getByRole("img", { name: "Fans by minute. host went from 0 to 2 fans" }).waitFor();

  await button(page, "Add account").click();
  await page.getByRole("searchbox").fill("riv");
  await lists(page.getByRole("dialog"), "rival");
  await button(page, "Add rival").click();
  await newFan("fourth", rival);
  await shows(page.locator(".compared strong"), "2", "2");
  for (const step of ["Hour", "Day"]) {
    await button(page, step).click();
    await page
      .getByRole("img", { name: new RegExp(`by ${step}.*rival.* to 2 fans`, "i") })
      .waitFor();
  }
  await page.reload();
  await button(page, "Remove rival").click();
  await shows(page.locator(".compared .name"), "host");
});

test("a share link opens the wall, the overlay and a counter, until it is revoked", async () => {
  const me = await server.signIn("streamer");
  const page = await openAs(me, "dashboard");
  await button(page, "New link").click();
  await button(page, "Create link").click();
  const copied = (name) => page.getByRole("textbox", { name }).inputValue();
  otherSitePage = `<!doctype html>${await copied("Counter for your site")}`;
  const wall = await open(await copied("Wall screen"));
  const overlay = await open(await copied("Stream overlay"));
  const site = await open(otherOrigin);
  await page.keyboard.press("Escape");
  await shows(wall.locator(".wall-count"), "0");
  await shows(overlay.locator(".number"), "0");

  await newFan("viewer", me);
  for (const screen of [wall, overlay]) {
    await shows(screen.locator(".fan-alert .words"), "viewer just followed");
    await shows(screen.locator(".number").first(), "1");
  }
  await shows(site.locator("fan-count"), "1");
  const backdrops = await overlay.evaluate(() =>
    [document.documentElement, document.body].map((each) => getComputedStyle(each).backgroundColor),
  );
  assert.deepEqual(backdrops, ["rgba(0, 0, 0, 0)", "rgba(0, 0, 0, 0)"]);

  await button(page, "Revoke").click();
  await button(page, "Revoke link").click();
  await wall.getByText("This link no longer works").waitFor();
  await overlay.getByText("This link no longer works").waitFor();
  await site.locator('fan-count[state="error"]').waitFor();
  await lists(region(page, "Share links"));
});

for (const type of ["module", "text/javascript"]) {
  test(`counters on another origin share one socket, from a ${type} script`, async () => {
    const name = type.slice(0, 4);
    const [one, two] = await Promise.all([addUser(`${name}_one`), addUser(`${name}_two`)]);
    const { body } = await server.api("share", { users: [one.id, two.id] });
    const counter = (user, more = "") =>
      `<fan-count user="${user}" token="${body.token}" ${more}>…</fan-count>`;
    otherSitePage = `<!doctype html><script type="${type}" src="${server.url}/fan-count.js"></script>
      ${counter(one.id)}${counter(one.id)}${counter(two.id, 'count="following"')}${counter("other")}`;
    const page = await open("about:blank");
    const sockets = [];
    page.on("websocket", (socket) => sockets.push(socket));
    await page.goto(otherOrigin);
    const counters = page.locator("fan-count");
    await shows(counters, "0", "0", "0", "…");
    await page.locator('fan-count[user="other"][state="error"]').waitFor();

    await counters.first().evaluate((element) => element.remove());
    await two.call("follow", { user: one.id });
    await shows(counters, "1", "1", "…");
    assert.equal(sockets.length, 1);

    await page.evaluate(() => document.body.replaceChildren());
    await eventually(() => assert.ok(sockets[0].isClosed()));
  });
}
