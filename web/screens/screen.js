// What the wall and the overlay share: they run unattended, on the share token in their address.
import { connect } from "../fanwire.js";
import { loadAccounts } from "../ui/accounts.js";
import { burstNames, gatherBursts } from "../ui/bursts.js";
import { fill, h } from "../ui/dom.js";
import { describeError } from "../ui/format.js";
import { empty } from "../ui/states.js";
import { avatar, nameOf } from "../ui/text.js";

/** @typedef {import("../fanwire.js").Client} Client */
/** @typedef {import("../app/app.js").Account} Account */

const MAX_ACCOUNTS = 12;
const MAX_ALERTS = 3;
const ALERT_MS = 6000;
const RETRY_MS = 3000;

/** @param {string} title @param {string} text */
function showProblem(title, text) {
  const problem = h("div", { class: "card" }, empty("link", title, text));
  const heading = h("h1", { class: "unseen" }, document.title);
  fill(document.body, h("main", { class: "splash" }, heading, problem));
}

/** @param {(client: Client, accounts: Account[]) => Node} build */
export async function runScreen(build) {
  const params = new URLSearchParams(location.hash.slice(1));
  const token = params.get("token");
  document.documentElement.dataset.theme = params.get("theme") ?? "system";
  addEventListener("hashchange", () => location.reload());
  if (!token) {
    showProblem("This page needs a share link", "Make one on the dashboard.");
    return;
  }
  const client = connect({ url: new URL(".", location.href), token });
  client.on("state", (state) => {
    if (state === "closed") {
      showProblem("This link no longer works", "Make a new one on the dashboard.");
    }
  });
  const session = await client.ready.catch(() => null);
  const ids = params.get("users")?.split(",") ?? session?.share?.users ?? [];
  async function show() {
    try {
      const accounts = await loadAccounts(client, ids.slice(0, MAX_ACCOUNTS));
      if (client.state !== "closed" && accounts.length > 0) {
        fill(document.body, build(client, accounts));
      } else if (client.state !== "closed") {
        showProblem("No account to show", "Add &users=ID,ID to the address.");
      }
    } catch (error) {
      showProblem("Waiting for the server", describeError(error));
      setTimeout(show, RETRY_MS);
    }
  }
  show();
}

/** New fans, as they arrive. @param {Client} client @param {Account[]} accounts */
export function fanAlerts(client, accounts) {
  const region = h("div", { class: "fan-alerts", role: "log", "aria-label": "New fans" });
  /** @param {Account} account */
  const alertsFor = (account) =>
    gatherBursts((first) => {
      const words = h("span", { class: "words" });
      const alert = h("div", { class: "fan-alert" }, avatar(first.user), words);
      /** @type {ReturnType<typeof setTimeout>} */
      let timer;
      /** @param {import("../ui/bursts.js").Burst} burst */
      function update(burst) {
        const deed = accounts.length > 1 ? ["followed ", nameOf(account)] : ["just followed"];
        fill(words, h("strong", {}, ...burstNames(burst)), " ", h("span", {}, ...deed));
        clearTimeout(timer);
        timer = setTimeout(() => alert.remove(), ALERT_MS);
      }
      update(first);
      region.append(alert);
      if (region.childElementCount > MAX_ALERTS) {
        region.firstElementChild?.remove();
      }
      return update;
    });
  const listeners = new Map(accounts.map((account) => [account.id, alertsFor(account)]));
  client.on("new_fan", (event) => listeners.get(event.to ?? "")?.(event));
  return region;
}
