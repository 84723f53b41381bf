import { h, uniqueId } from "./dom.js";
import { form, iconButton } from "./forms.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * A modal dialog. The browser keeps the focus inside, closes it on Escape and returns the focus.
 * @param {Child[]} title
 * @param {(close: () => void) => Child} build
 */
export function openDialog(title, build) {
  const id = uniqueId();
  const dialog = h("dialog", { "aria-labelledby": id });
  dialog.addEventListener("close", () => dialog.remove());
  const close = () => dialog.close();
  const heading = h("h2", { id }, ...title);
  const head = h("header", { class: "card-head" }, heading, iconButton("close", "Close", close));
  dialog.append(h("div", {}, head, build(close)));
  dialog.addEventListener("mousedown", (event) => event.target === dialog && close());
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("input")?.focus();
}

export function closeDialogs() {
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
}

/**
 * Asks before something that cannot be undone. A failure shows in the dialog, which stays open.
 * @param {{title: Child[], text: string, submit: string, field?: Child,
 *   action(values: Record<string, string>): Promise<unknown>}} options
 */
export function confirmDialog({ title, text, submit, field, action }) {
  openDialog(title, (close) =>
    form(
      {
        submit,
        isDangerous: true,
        cancel: h("button", { class: "button", type: "button", onclick: close }, "Cancel"),
        onSubmit: (values) => action(values).then(close),
      },
      h("p", { class: "quiet" }, text),
      field,
    ),
  );
}
