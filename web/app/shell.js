// The frame around the views: navigation, the unread badge and the connection's state.
import { connectionState } from "../ui/connection.js";
import { closeDialogs } from "../ui/dialogs.js";
import { fill, h, whileShown } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { empty, pageHead } from "../ui/states.js";
import { avatar, brand, nameOf } from "../ui/text.js";
import { bookView } from "../views/book.js";
import { dashboardView } from "../views/dashboard.js";
import { findView } from "../views/find.js";
import { inboxView } from "../views/inbox.js";
import { libraryView } from "../views/library.js";
import { homeView, personView } from "../views/person.js";
import { settingsView } from "../views/settings.js";
import { currentRoute, href } from "./routes.js";

/** @typedef {import("./app.js").App} App */
/**
 * @typedef {object} View
 * @property {string} title
 * @property {(app: App, query: URLSearchParams) => Node} build
 * @property {import("../ui/icons.js").IconName} [icon] Views with one are in the navigation.
 * @property {string} [under] The navigation entry that leads here.
 */

/** @type {Map<string, View>} */
const VIEWS = new Map([
  ["home", { title: "Home", icon: "home", build: homeView }],
  ["find", { title: "Find", icon: "search", build: findView }],
  ["inbox", { title: "Inbox", icon: "inbox", build: inboxView }],
  ["dashboard", { title: "Dashboard", icon: "chart", build: dashboardView }],
  ["library", { title: "Library", icon: "book", build: libraryView }],
  ["settings", { title: "Settings", icon: "settings", build: settingsView }],
  ["person", { title: "Person", under: "find", build: personView }],
  ["book", { title: "Book", under: "library", build: bookView }],
]);

/** @type {View} */
const NOT_FOUND = {
  title: "Not found",
  build: () => h("div", {}, pageHead("Not found"), empty("search", "There is no such page")),
};

/** @param {App} app */
export function shell(app) {
  const badge = h("span", { class: "badge" });
  const nav = navigation(badge);
  const account = h("a", { class: "account", href: href("settings") });
  const main = h("main", { tabindex: -1 });
  let view = NOT_FOUND;

  function showUnread() {
    const { unread } = app;
    fill(badge, unread > 99 ? "99+" : `${unread}`, h("span", { class: "unseen" }, " unread"));
    badge.hidden = unread === 0;
    document.title = `${unread > 0 ? `(${unread}) ` : ""}${view.title} · fanwire`;
  }
  function showView() {
    const route = currentRoute();
    view = VIEWS.get(route.view) ?? NOT_FOUND;
    for (const link of nav.querySelectorAll("a")) {
      link.ariaCurrent = link.hash === href(view.under ?? route.view) ? "page" : null;
    }
    closeDialogs();
    fill(main, view.build(app, route.query));
    showUnread();
  }
  const showAccount = () => fill(account, avatar(app.me), nameOf(app.me));
  const focusMain = () => (main.focus({ preventScroll: true }), scrollTo({ top: 0 }));
  /** @param {AbortSignal} signal */
  function start(signal) {
    addEventListener("hashchange", () => (showView(), focusMain()), { signal });
    app.on("unread", showUnread, signal);
    app.on("profile", showAccount, signal);
    showAccount();
    showView();
  }

  const skip = h("button", { class: "button skip", onclick: focusMain }, "Skip to content");
  const bar = h(
    "header",
    { class: "bar" },
    skip,
    brand(),
    connectionState(app.client),
    nav,
    account,
  );
  return whileShown(start, h("div", { class: "shell" }, bar, main));
}

/** @param {Node} badge */
function navigation(badge) {
  const links = [...VIEWS].map(
    ([name, view]) =>
      view.icon &&
      h("a", { href: href(name) }, icon(view.icon), view.title, name === "inbox" && badge),
  );
  return h("nav", { class: "main-nav", "aria-label": "Main" }, ...links);
}
