import { readTheme } from "../app/storage.js";
import { applyTheme } from "../app/theme.js";
import { confirmDialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { displayName } from "../ui/format.js";
import { actionButton, choice, field, form } from "../ui/forms.js";
import { card, deferred, pageHead } from "../ui/states.js";
import { toastDone } from "../ui/toasts.js";
import { handleOf, peopleList, personRow } from "./people.js";

/** @typedef {import("../app/app.js").App} App */
/** @typedef {import("../app/app.js").Account} Account */
/** @typedef {import("../ui/dom.js").Child} Child */

/** @param {App} app */
export function settingsView(app) {
  const cards = deferred(async () => {
    const me = await app.client.call("user");
    return h(
      "div",
      { class: "stack" },
      profileCard(app, me),
      card("Privacy", {}, privacySetting(app, me)),
      card("Blocked", {}, undoList(app, "blocked", "unblock", "Unblock")),
      card("Muted", {}, undoList(app, "muted", "unmute", "Unmute")),
      card("Appearance", {}, themeSetting()),
      app.hasPassword && passwordCard(app),
      accountCard(app),
    );
  });
  return h("div", { class: "narrow" }, pageHead("Settings"), cards);
}

/** @param {string} title @param {string} text @param {Child} control */
function setting(title, text, control) {
  const words = h("div", {}, h("strong", {}, title), h("p", { class: "quiet" }, text));
  return h("div", { class: "setting" }, words, control);
}

/** @param {App} app @param {Account} me */
function profileCard(app, me) {
  if (!app.hasPassword) {
    const text = "Your name and picture come from the site where you signed in.";
    return card("Profile", {}, setting(displayName(me), text, null));
  }
  /** @param {Record<string, string>} values */
  async function onSubmit(values) {
    await app.updateProfile(values);
    toastDone("Profile saved");
  }
  const fields = [
    h(
      "div",
      { class: "pair" },
      field("Name", { name: "name", value: me.name, autocomplete: "given-name" }),
      field("Surname", { name: "surname", value: me.surname, autocomplete: "family-name" }),
    ),
    field("Picture", {
      name: "avatar",
      value: me.avatar,
      inputmode: "url",
      hint: "The https:// address of an image.",
    }),
  ];
  return card("Profile", {}, form({ submit: "Save profile", onSubmit }, ...fields));
}

/** @param {App} app @param {Account} me */
function privacySetting(app, me) {
  async function flip() {
    const isPrivate = toggle.ariaChecked !== "true";
    await app.updateProfile({ private: isPrivate });
    toggle.ariaChecked = `${isPrivate}`;
  }
  const toggle = actionButton(null, flip, {
    class: "switch",
    role: "switch",
    "aria-label": "Private account",
    "aria-checked": `${me.private}`,
  });
  const text = "You approve each new fan, and only your fans see your lists.";
  return setting("Private account", text, toggle);
}

/** @param {App} app @param {string} list @param {string} method @param {string} label */
function undoList(app, list, method, label) {
  /** @param {import("./people.js").Entry} entry */
  function render({ user }) {
    const undo = () => app.relations.change(method, user.id).then(() => row.remove());
    const button = actionButton(label, undo, { "aria-label": `${label} ${displayName(user)}` });
    const row = personRow(user, [handleOf(user)], button);
    return row;
  }
  const whenEmpty = () => h("p", { class: "quiet inset" }, `You have ${list} no one.`);
  return h("div", { class: "scrolls" }, peopleList(app, list, {}, { render, whenEmpty }));
}

function themeSetting() {
  const labels = { system: "System", light: "Light", dark: "Dark" };
  return setting(
    "Theme",
    "For this browser.",
    choice("Theme", labels, readTheme(), (theme) => applyTheme(theme)),
  );
}

/** @param {string} label @param {string} name @param {string} autocomplete */
const passwordField = (label, name, autocomplete) =>
  field(label, { name, type: "password", required: true, autocomplete });

/** @param {App} app */
function passwordCard(app) {
  /** @param {Record<string, string>} values @param {HTMLFormElement} element */
  async function onSubmit(values, element) {
    await app.client.call("change_password", values);
    element.reset();
    toastDone("Password changed. Your other devices are signed out.");
  }
  const fields = h(
    "div",
    { class: "pair" },
    // Tells a password manager whose password this is.
    h("input", { hidden: true, autocomplete: "username", value: app.me.username }),
    passwordField("Current password", "password", "current-password"),
    passwordField("New password", "new_password", "new-password"),
  );
  return card("Password", {}, form({ submit: "Change password", onSubmit }, fields));
}

/** @param {App} app */
function accountCard(app) {
  /** The server closes the socket, which shows the sign-in page. @param {string} method @param {object} params */
  const leave = (method, params) =>
    app.client.call(method, params).catch((error) => {
      if (app.client.state !== "closed") {
        throw error;
      }
    });
  const askToDelete = () =>
    confirmDialog({
      title: ["Delete your account?"],
      text: "Your profile, your fans and your follows are erased. This can’t be undone.",
      submit: "Delete for good",
      field: app.hasPassword && passwordField("Your password", "password", "current-password"),
      action: (values) => leave("delete_account", values),
    });
  const signOut = h(
    "div",
    { class: "buttons" },
    actionButton("Sign out", () => leave("logout", {})),
    actionButton("Sign out everywhere", () => leave("logout", { everywhere: true })),
  );
  const remove = actionButton("Delete account", askToDelete, { class: "button danger" });
  return card(
    "Account",
    {},
    setting("Sessions", "Here, or on every device.", signOut),
    setting("Leave fanwire", "Erases everything that is held about you.", remove),
  );
}
