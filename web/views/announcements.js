import { describeAnnouncement } from "../app/messages.js";
import { fill, h, whileShown } from "../ui/dom.js";
import { form } from "../ui/forms.js";
import { foldingCard } from "../ui/states.js";
import { age, avatar, nameOf } from "../ui/text.js";
import { toastDone } from "../ui/toasts.js";
import { detailLine } from "./people.js";

/** @param {import("../app/app.js").App} app */
export function announcementsCard(app) {
  const list = h("ul", { class: "rows scrolls" });
  const show = () => fill(list, ...app.announcements.map(announcementRow));
  /** @param {Record<string, string>} data @param {HTMLFormElement} element */
  async function onSubmit(data, element) {
    await app.client.call("announce", { data });
    app.keepAnnouncement({ user: app.me, at: Date.now(), data });
    element.reset();
    toastDone("Sent to the fans who are online");
  }
  const text = h("textarea", {
    name: "text",
    "aria-label": "Announcement",
    placeholder: "Tell the fans who are online now…",
    required: true,
    maxlength: 500,
    rows: 2,
  });
  return foldingCard(
    "Announcements",
    form({ submit: "Announce", onSubmit }, text),
    whileShown((signal) => (show(), app.on("announcements", show, signal)), list),
  );
}

/** @param {import("../app/app.js").Announcement} announcement */
function announcementRow(announcement) {
  const { user, at } = announcement;
  const { isBook, text, href } = describeAnnouncement(announcement);
  const words = h(
    "span",
    { class: "words" },
    detailLine(nameOf(user), age(at)),
    h("span", { class: "message" }, isBook && "New book: ", h("bdi", {}, text)),
  );
  return h("li", { class: "row" }, h("a", { class: "who top", href }, avatar(user), words));
}
