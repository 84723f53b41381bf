// What every view needs of the signed-in user.
import { throttle } from "../ui/timing.js";
import { onAnnouncement } from "./messages.js";
import { Relations } from "./relations.js";

/** @typedef {import("../fanwire.js").Profile} Profile */
/** @typedef {import("../fanwire.js").Events["announcement"]} Announcement */
/**
 * @typedef {Profile & import("../fanwire.js").Counts &
 *   {surname: string | null, private: boolean, created: number}} Account
 */

const KEPT_ANNOUNCEMENTS = 20;
const INBOX_EVENTS = /** @type {const} */ ([
  "new_fan",
  "now_mutual",
  "follow_request",
  "follow_accepted",
  "notice",
  "gap",
  "read",
]);

/** Fires "profile", "inbox", "unread", "announcements" and "reconnect". */
export class App extends EventTarget {
  /** Newest first. The server stores none, so these last as long as the tab. */
  announcements = /** @type {Announcement[]} */ ([]);

  /**
   * @param {import("../fanwire.js").Client} client
   * @param {Profile} me
   * @param {boolean} hasPassword False where the user signed in through another app's login.
   */
  constructor(client, me, hasPassword) {
    super();
    this.client = client;
    this.me = me;
    this.hasPassword = hasPassword;
    this.unread = client.session?.unread ?? 0;
    this.relations = new Relations(client);
    const inboxChanged = throttle(500, () => {
      this.#fire("inbox");
      this.countUnread();
    });
    INBOX_EVENTS.forEach((name) => client.on(name, inboxChanged));
    onAnnouncement(client, (announcement) => this.keepAnnouncement(announcement));
    client.on("state", (state) => {
      if (state === "live") {
        inboxChanged();
        this.#fire("reconnect");
      }
    });
  }

  /**
   * @param {"profile" | "inbox" | "unread" | "announcements" | "reconnect"} name
   * @param {() => void} listener
   * @param {AbortSignal} signal
   */
  on(name, listener, signal) {
    this.addEventListener(name, listener, { signal });
  }

  /** Asked of the server, as adding up events would count replayed and dropped ones wrongly. */
  async countUnread() {
    const page = await this.client.call("inbox", { limit: 1 }).catch(() => this);
    this.unread = page.unread;
    this.#fire("unread");
  }

  /** @param {Partial<Account>} changes */
  async updateProfile(changes) {
    this.me = await this.client.call("update_profile", changes);
    this.#fire("profile");
  }

  /** @param {Announcement} announcement */
  keepAnnouncement(announcement) {
    this.announcements = [announcement, ...this.announcements].slice(0, KEPT_ANNOUNCEMENTS);
    this.#announcementsChanged();
  }

  #announcementsChanged = throttle(200, () => this.#fire("announcements"));

  /** @param {string} name */
  #fire(name) {
    this.dispatchEvent(new Event(name));
  }
}
