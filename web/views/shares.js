// Read-only links to one's own counts: making, listing and revoking them.
import { confirmDialog, openDialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { actionButton, field, form } from "../ui/forms.js";
import { pagedList } from "../ui/paged-list.js";
import { card } from "../ui/states.js";
import { age } from "../ui/text.js";
import { iconBadge } from "../ui/toasts.js";
import { detailLine } from "./people.js";

/** @typedef {import("../app/app.js").App} App */
/** @typedef {{id: string, at: number, alerts: boolean}} Share */

/** @param {App} app */
export function sharesCard(app) {
  const purpose = "Show your count on a wall screen, a stream or your own site, with no sign-in.";
  /** @type {{element: Node, reload(): unknown}} */
  const list = pagedList({
    load: (paging) => app.client.call("shares", paging),
    render: (/** @type {Share} */ share) => shareRow(app, share, () => list.reload()),
    whenEmpty: () => h("p", { class: "quiet inset" }, purpose),
  });
  const action = actionButton("New link", () => askForShare(app, list.reload));
  return card("Share links", { action }, h("div", { class: "scrolls" }, list.element));
}

/** @param {App} app @param {Share} share @param {() => unknown} onRevoked */
function shareRow(app, { id, at, alerts }, onRevoked) {
  const revoke = () =>
    confirmDialog({
      title: ["Revoke this link?"],
      text: "Every screen and page that uses it stops at once.",
      submit: "Revoke link",
      action: () => app.client.call("unshare", { id }).then(onRevoked),
    });
  const words = h(
    "span",
    { class: "words" },
    h("span", { class: "name" }, alerts ? "Counts and new-fan alerts" : "Counts only"),
    detailLine(age(at), id),
  );
  const what = h("div", { class: "who" }, iconBadge("link"), words);
  return h("li", { class: "row" }, what, actionButton("Revoke", revoke));
}

/** @param {App} app @param {() => unknown} onMade */
function askForShare(app, onMade) {
  openDialog(["New share link"], (close) => {
    /** @param {Record<string, string>} values */
    async function onSubmit(values) {
      const { token } = await app.client.call("share", { alerts: "alerts" in values });
      close();
      onMade();
      showShare(app, token);
    }
    const alerts = h("input", { type: "checkbox", name: "alerts", checked: true });
    return form(
      { submit: "Create link", onSubmit },
      h("p", { class: "quiet" }, "Whoever has the link sees your counts, until you revoke it."),
      h("label", { class: "check" }, alerts, "Also show each new fan’s name"),
    );
  });
}

/** @param {App} app @param {string} token */
function showShare(app, token) {
  const address = (/** @type {string} */ path) => new URL(path, location.href).href;
  const counter = document.createElement("fan-count");
  counter.setAttribute("user", app.me.id);
  counter.setAttribute("token", token);
  const embed = [h("script", { src: address("fan-count.js") }), counter]
    // eslint-disable-next-line no-restricted-properties -- read, to be shown as text
    .map((element) => element.outerHTML)
    .join("");
  openDialog(["Your link is ready"], () =>
    h(
      "div",
      { class: "form" },
      h("p", { class: "quiet" }, "Copy what you need now: it is shown only once."),
      copyField("Wall screen", address(`wall#token=${token}`)),
      copyField("Stream overlay", address(`overlay#token=${token}`)),
      copyField("Counter for your site", embed),
      h(
        "p",
        { class: "quiet" },
        "For the counter, the server needs --allow-origin with your site's origin.",
      ),
    ),
  );
}

/** @param {string} label @param {string} value */
function copyField(label, value) {
  const row = h("div", { class: "copy" }, field(label, { value, readonly: true }));
  async function copy() {
    row.querySelector("input")?.select();
    if (!navigator.clipboard) {
      throw new Error("browsers copy only on https. The text is selected, so copy it by hand");
    }
    await navigator.clipboard.writeText(value);
    button.textContent = "Copied";
  }
  const button = actionButton("Copy", copy, { "aria-label": `Copy: ${label}` });
  row.append(button);
  return row;
}
