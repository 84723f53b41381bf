import { h, whileShown } from "./dom.js";

const LABELS = {
  connecting: "Connecting…",
  live: "Live",
  reconnecting: "Reconnecting…",
  closed: "Disconnected",
};

/** @param {import("../fanwire.js").Client} client */
export function connectionState(client) {
  const element = h("span", { class: "connection", role: "status" });
  const show = () => {
    element.dataset.state = client.state;
    element.textContent = LABELS[client.state];
  };
  return whileShown((signal) => {
    show();
    client.on("state", show, { signal });
  }, element);
}
