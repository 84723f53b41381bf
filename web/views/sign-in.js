import { connect } from "../fanwire.js";
import { fill, h } from "../ui/dom.js";
import { field, form } from "../ui/forms.js";
import { brand } from "../ui/text.js";

/** @typedef {"login" | "register"} Method */

const WORDS = {
  login: {
    title: "Welcome back",
    submit: "Sign in",
    ask: "New here? ",
    other: "Create an account",
  },
  register: {
    title: "Create your account",
    submit: "Sign up",
    ask: "Have an account? ",
    other: "Sign in instead",
  },
};

/** @param {{url: URL, notice?: string, onToken(token: string): void}} options */
export function signInView({ url, notice, onToken }) {
  const panel = h("div", { class: "sign-in-form" });
  /** @param {Method} method */
  function show(method) {
    const { title, submit, ask, other } = WORDS[method];
    function switchMethod() {
      show(method === "login" ? "register" : "login");
      panel.querySelector("input")?.focus();
    }
    fill(
      panel,
      h("h1", {}, title),
      method === "login" && notice && h("p", { class: "notice", role: "status" }, notice),
      form(
        { submit, onSubmit: async (values) => onToken(await fetchToken(url, method, values)) },
        ...fields(method === "register"),
      ),
      h("p", { class: "quiet" }, ask, h("button", { class: "link", onclick: switchMethod }, other)),
    );
  }
  show("login");
  const pitch = h(
    "div",
    { class: "pitch" },
    brand(),
    h("p", { class: "slogan" }, "Know the moment someone follows you."),
    h("p", {}, "Fans, mutuals and counts, live on every screen."),
  );
  return h("main", { class: "sign-in" }, pitch, panel);
}

/** @param {boolean} isNew */
function fields(isNew) {
  return [
    field("Username", {
      name: "username",
      required: true,
      autofocus: true,
      autocomplete: "username",
      autocapitalize: "none",
      spellcheck: "false",
    }),
    isNew && field("Name", { name: "name", autocomplete: "given-name", hint: "Optional." }),
    field("Password", {
      name: "password",
      type: "password",
      required: true,
      autocomplete: isNew ? "new-password" : "current-password",
      hint: isNew ? "At least 8 characters." : undefined,
    }),
  ];
}

/** @param {URL} url @param {Method} method @param {Record<string, string>} values */
async function fetchToken(url, method, { username, password, name }) {
  const client = connect({ url });
  try {
    const params = { username: username.trim(), password, name: name?.trim() || undefined };
    return (await client.call(method, params)).token;
  } catch (error) {
    if (/** @type {{reason?: string}} */ (error).reason === "app_login") {
      throw new Error("This site has its own login. Sign in there, and open this page from it.");
    }
    throw error;
  } finally {
    client.close();
  }
}
