// The app that docs/integration.md describes.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { PASSWORD, createApp } from "../../examples/own-login/app.js";
import { SIGNING_SECRET, listen } from "../support/app-mock.js";
import { API_KEY, JWT_SECRET, eventually, waitFor } from "../support/harness.js";
import { button, startSite } from "./browser.js";

const settings = { jwtSecret: JWT_SECRET, apiKey: API_KEY, webhookSecret: SIGNING_SECRET };
const app = createApp(settings);
const site = await listen(app.server);
app.server.unref();
const { server, open } = await startSite({
  flags: [
    ["--allow-origin", site.url],
    ["--profile-url", `${site.url}/fanwire/profiles`],
    ["--webhook-url", `${site.url}/fanwire/webhook`],
  ].flat(),
  env: { FANWIRE_WEBHOOK_SECRET: SIGNING_SECRET },
});
settings.fanwireUrl = server.url;
after(site.stop);

async function logIn(username) {
  const page = await open(site.url);
  await page.getByLabel("Username").fill(username);
  await page.getByLabel("Password").fill(PASSWORD);
  await button(page, "Log in").click();
  await page.getByText("live").waitFor();
  return page;
}

test("it logs in, follows, alerts, and keeps its own copy and names in step", async () => {
  const [ada, bob] = [await logIn("ada"), await logIn("bob")];
  await button(ada, "Follow Bob Example").click();
  await bob.getByText("Ada Example follows you").waitFor();
  await waitFor(() => app.follows.has("1 2"));

  await ada.request.post(`${site.url}/rename`, { data: { name: "Ada Renamed" } });
  await eventually(async () => {
    const { body } = await server.api("fans", { user: "2" });
    assert.equal(body.items[0].user.name, "Ada Renamed");
  });
  await server.api("unfollow", { as: "1", user: "2" });
  await waitFor(() => app.follows.size === 0);
});

test("it gives no token or profile to a stranger", async () => {
  assert.equal((await fetch(`${site.url}/fanwire/token`)).status, 401);
  const unsigned = { method: "POST", body: '{"ids":["1"]}' };
  assert.equal((await fetch(`${site.url}/fanwire/profiles`, unsigned)).status, 400);
});
