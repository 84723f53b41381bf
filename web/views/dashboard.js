import { accountHref, currentRoute, href } from "../app/routes.js";
import { keepCompared, readCompared } from "../app/storage.js";
import { loadAccounts } from "../ui/accounts.js";
import { openDialog } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import { fanChart } from "../ui/fan-chart.js";
import { displayName, formatNumber } from "../ui/format.js";
import { actionButton, choice, iconButton } from "../ui/forms.js";
import { gainToday, liveCount } from "../ui/live-counts.js";
import { pagedList } from "../ui/paged-list.js";
import { card, deferred, empty, pageHead } from "../ui/states.js";
import { age, nameOf } from "../ui/text.js";
import { every } from "../ui/timing.js";
import { peopleSearch } from "./find.js";
import { personRow } from "./people.js";
import { onCountChange } from "./person.js";
import { sharesCard } from "./shares.js";

/** @typedef {import("../app/app.js").App} App */
/** @typedef {import("../app/app.js").Account} Account */
/** @typedef {import("../fanwire.js").Profile} Profile */

const MAX_COMPARED = 5;
const RANKING_MS = 2000;

/** @param {App} app */
export function dashboardView(app) {
  const trends = h("div", { class: "stack" });
  /** @param {string[]} others */
  function compare(others) {
    keepCompared(app.me.id, others);
    const build = async () => {
      const accounts = await loadAccounts(app.client, [app.me.id, ...others]);
      const cards = [chartCard(app, accounts), comparisonCard(app, accounts, compare)];
      return h("div", { class: "stack" }, ...cards);
    };
    fill(trends, deferred(build));
  }
  compare(readCompared(app.me.id));
  // Where an app has its own login, the ranking is for its backend only.
  const side = [newestFansCard(app), app.hasPassword && rankingCard(app)];
  return h(
    "div",
    {},
    pageHead("Dashboard"),
    h(
      "div",
      { class: "columns" },
      tiles(app),
      h("div", { class: "stack" }, trends, sharesCard(app)),
      h("div", { class: "stack side" }, ...side),
    ),
  );
}

/** @param {App} app */
function tiles({ client, me }) {
  /** @param {string} label @param {Node} value */
  const tile = (label, value) =>
    h("div", { class: "card tile" }, h("dt", {}, label), h("dd", {}, value));
  return h(
    "dl",
    { class: "tiles" },
    tile("Fans", liveCount(client, me.id)),
    tile("Today", gainToday(client, me.id)),
    tile("Following", liveCount(client, me.id, "following")),
    tile("Mutuals", liveCount(client, me.id, "mutuals")),
  );
}

/** @param {App} app @param {Account[]} accounts */
function chartCard(app, accounts) {
  const labels = { minute: "Minute", hour: "Hour", day: "Day" };
  const wanted = currentRoute().query.get("step");
  const first = wanted === "hour" || wanted === "day" ? wanted : "minute";
  const body = h("div", {}, fanChart(app.client, accounts, first));
  const action = choice("Step", labels, first, (step) => {
    history.replaceState(null, "", href("dashboard", { step }));
    fill(body, fanChart(app.client, accounts, step));
  });
  return card("Fans over time", { action }, body);
}

/** @param {App} app @param {Account[]} accounts @param {(others: string[]) => void} compare */
function comparisonCard(app, accounts, compare) {
  const others = accounts.map(({ id }) => id).filter((id) => id !== app.me.id);
  /** @param {Account} account @param {number} index */
  function column(account, index) {
    const { id } = account;
    const remove = () => compare(others.filter((other) => other !== id));
    return h(
      "li",
      { "data-series": index },
      h("a", { href: accountHref(id) }, nameOf(account)),
      id !== app.me.id && iconButton("close", `Remove ${displayName(account)}`, remove),
      h("strong", {}, liveCount(app.client, id)),
      h("small", {}, gainToday(app.client, id), " today"),
    );
  }
  const pick = () =>
    openDialog(["Compare with"], (close) =>
      peopleSearch(app, (user) => [
        !accounts.some(({ id }) => id === user.id) &&
          actionButton("Add", () => (close(), compare([...others, user.id])), {
            "aria-label": `Add ${displayName(user)}`,
          }),
      ]),
    );
  const action = others.length < MAX_COMPARED && actionButton("Add account", pick);
  return card("Side by side", { action }, h("ul", { class: "compared" }, ...accounts.map(column)));
}

/** @param {App} app */
function newestFansCard(app) {
  const list = pagedList({
    load: async () => ({ items: (await app.client.call("fans", { limit: 6 })).items }),
    render: (/** @type {import("./people.js").Entry} */ { user, at }) => personRow(user, [age(at)]),
    whenEmpty: () => empty("people", "No fans yet", "They appear here as they arrive."),
    listen(changed, signal) {
      app.client.on("new_fan", changed, { signal });
      onCountChange(app, app.me.id, "fans", changed, signal);
    },
    isSummary: true,
  });
  const action = h("a", { class: "link", href: href("home") }, "All fans");
  return card("Newest fans", { action }, list.element);
}

/** @param {App} app */
function rankingCard(app) {
  const list = pagedList({
    load: () => app.client.call("top", { limit: 8 }),
    render: (/** @type {{user: Profile, fans: number}} */ { user, fans }) =>
      personRow(user, [], h("strong", { class: "number" }, formatNumber(fans))),
    whenEmpty: () => empty("chart", "No one has a fan yet"),
    listen: (changed, signal) =>
      every(RANKING_MS, () => app.client.state === "live" && changed(), signal),
    className: "rows ranking",
    isSummary: true,
  });
  return card("Ranking", {}, list.element);
}
