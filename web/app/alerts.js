// The words for each event, and the toasts that say them.
import { burstNames, gatherBursts } from "../ui/bursts.js";
import { h } from "../ui/dom.js";
import { avatar, nameOf } from "../ui/text.js";
import { iconBadge, toast } from "../ui/toasts.js";
import { dataText, describeAnnouncement, onAnnouncement } from "./messages.js";
import { accountHref, href } from "./routes.js";

/** The title, and what one person and several people did. */
export const PERSON_EVENTS = {
  new_fan: { title: "New fan", one: "followed you", many: "followed you" },
  now_mutual: {
    title: "Now mutual",
    one: "and you follow each other",
    many: "are now mutual with you",
  },
  follow_request: { title: "Follow request", one: "asks to follow you", many: "ask to follow you" },
  follow_accepted: {
    title: "Request accepted",
    one: "accepted your request",
    many: "accepted your requests",
  },
};

/** @typedef {keyof typeof PERSON_EVENTS} PersonEventName */

/** @param {PersonEventName} name @param {import("../ui/bursts.js").Burst} burst */
function burstMessage(name, burst) {
  const { title, one, many } = PERSON_EVENTS[name];
  const isSingle = burst.count === 1;
  const target = isSingle ? accountHref(burst.user.id) : href("inbox");
  return {
    picture: avatar(burst.user),
    title,
    text: [...burstNames(burst), ` ${isSingle ? one : many}`],
    href: name === "follow_request" ? href("inbox", { tab: "requests" }) : target,
  };
}

/** @param {import("../fanwire.js").Client} client */
export function showAlerts(client) {
  for (const name of /** @type {PersonEventName[]} */ (Object.keys(PERSON_EVENTS))) {
    const onEvent = gatherBursts((first) => {
      const update = toast(burstMessage(name, first));
      return (burst) => update(burstMessage(name, burst));
    });
    client.on(name, onEvent);
  }
  /** @param {string} title @param {string} text */
  const toastInbox = (title, text) =>
    toast({ picture: iconBadge("inbox"), title, text: [text], href: href("inbox") });
  client.on("notice", ({ data }) => toastInbox("Notice", dataText(data)));
  client.on("gap", () => toastInbox("A lot has happened", "Your inbox has the latest."));
  onAnnouncement(client, (announcement) => {
    const { isBook, text, href } = describeAnnouncement(announcement);
    const title = h("span", {}, isBook && "New book · ", nameOf(announcement.user));
    toast({ picture: avatar(announcement.user), title, text: [text], href });
  });
}
