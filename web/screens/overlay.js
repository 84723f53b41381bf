import { h } from "../ui/dom.js";
import { liveCount } from "../ui/live-counts.js";
import { avatar, nameOf } from "../ui/text.js";
import { fanAlerts, runScreen } from "./screen.js";

runScreen((client, accounts) => {
  const counts = accounts.map((account) =>
    h(
      "div",
      { class: "overlay-count" },
      avatar(account),
      h(
        "span",
        { class: "words" },
        h("strong", {}, liveCount(client, account.id)),
        h("span", {}, "fans of ", nameOf(account)),
      ),
    ),
  );
  const heading = h("h1", { class: "unseen" }, "Live fans");
  return h("main", { class: "overlay" }, heading, ...counts, fanAlerts(client, accounts));
});
