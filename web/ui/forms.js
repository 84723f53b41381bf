// Controls that start something which takes time and can fail.
import { h, uniqueId } from "./dom.js";
import { describeError } from "./format.js";
import { icon } from "./icons.js";
import { toastError } from "./toasts.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/**
 * Runs one action at a time for a control. It is not disabled meanwhile, which would drop the focus.
 * @param {HTMLElement} control
 * @param {() => unknown} action
 * @param {(error: unknown) => void} onError
 */
async function runOnce(control, action, onError = toastError) {
  if (control.ariaBusy === "true") {
    return;
  }
  control.ariaBusy = "true";
  try {
    await action();
  } catch (error) {
    onError(error);
  } finally {
    control.ariaBusy = null;
  }
}

/** @param {Child} label @param {() => unknown} action @param {Attributes} [attributes] */
export function actionButton(label, action, attributes) {
  const button = h("button", { class: "button", type: "button", ...attributes }, label);
  button.addEventListener("click", () => runOnce(button, action));
  return button;
}

/** @param {import("./icons.js").IconName} name @param {string} label @param {() => unknown} action */
export function iconButton(name, label, action) {
  return actionButton(icon(name), action, { class: "icon-button", "aria-label": label });
}

/** @param {string} label @param {Attributes & {hint?: string}} attributes */
export function field(label, { hint, ...attributes }) {
  const id = uniqueId();
  return h(
    "div",
    { class: "field" },
    h("label", { for: id }, label),
    h("input", { id, "aria-describedby": hint && `${id}-hint`, ...attributes }),
    hint && h("small", { id: `${id}-hint` }, hint),
  );
}

/**
 * @param {{submit: string, isDangerous?: boolean, cancel?: Child,
 *   onSubmit(values: Record<string, string>, form: HTMLFormElement): unknown}} options
 * @param {Child[]} fields
 */
export function form({ submit, isDangerous, cancel, onSubmit }, ...fields) {
  const problem = h("p", { class: "problem", role: "alert" });
  const button = h("button", { class: `button ${isDangerous ? "danger" : "primary"}` }, submit);
  const buttons = h("div", { class: "buttons" }, cancel, button);
  const element = h("form", { class: "form" }, ...fields, problem, buttons);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    problem.textContent = "";
    const values = Object.fromEntries([...new FormData(element)].map(([k, v]) => [k, `${v}`]));
    runOnce(
      button,
      () => onSubmit(values, element),
      (error) => (problem.textContent = describeError(error)),
    );
  });
  return element;
}

/**
 * Calls `onSearch` once typing pauses.
 * @param {string} label
 * @param {(text: string) => void} onSearch
 */
export function searchBox(label, onSearch) {
  const input = h("input", {
    type: "search",
    "aria-label": label,
    placeholder: label,
    autocapitalize: "none",
    spellcheck: "false",
  });
  /** @type {ReturnType<typeof setTimeout>} */
  let timer;
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => onSearch(input.value.trim()), 200);
  });
  return h("div", { class: "search" }, icon("search"), input);
}

/**
 * A row of buttons of which one is pressed.
 * @template {string} Value
 * @param {string} label
 * @param {Record<Value, string>} labels
 * @param {NoInfer<Value>} chosen
 * @param {(value: Value) => void} onChoose
 */
export function choice(label, labels, chosen, onChoose) {
  const group = h("div", { class: "choice", role: "group", "aria-label": label });
  for (const value of /** @type {Value[]} */ (Object.keys(labels))) {
    const button = h("button", { "aria-pressed": `${value === chosen}` }, labels[value]);
    button.addEventListener("click", () => {
      [...group.children].forEach((each) => (each.ariaPressed = `${each === button}`));
      onChoose(value);
    });
    group.append(button);
  }
  return group;
}

/** @param {string} label @param {Array<{href: string, label: string, isCurrent: boolean}>} links */
export function tabs(label, links) {
  return h(
    "nav",
    { class: "tabs", "aria-label": label },
    ...links.map(({ href, label, isCurrent }) =>
      h("a", { href, "aria-current": isCurrent && "page" }, label),
    ),
  );
}
