import { connectionState } from "../ui/connection.js";
import { h } from "../ui/dom.js";
import { fanChart } from "../ui/fan-chart.js";
import { gainToday, liveCount } from "../ui/live-counts.js";
import { avatar, brand, nameOf } from "../ui/text.js";
import { fanAlerts, runScreen } from "./screen.js";

runScreen((client, accounts) => {
  const counts = accounts.map((account, index) =>
    h(
      "section",
      { "data-series": index % 6 },
      h("h2", {}, avatar(account), nameOf(account)),
      h("p", { class: "wall-count" }, liveCount(client, account.id)),
      h("p", { class: "wall-gain" }, "fans · ", gainToday(client, account.id), " today"),
    ),
  );
  return h(
    "main",
    { class: `wall ${accounts.length > 1 ? "several" : ""}` },
    h("header", {}, h("h1", {}, brand()), connectionState(client)),
    h("div", { class: "wall-counts" }, ...counts),
    fanChart(client, accounts, "minute"),
    fanAlerts(client, accounts),
  );
});
