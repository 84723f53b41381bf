// Decides between the sign-in page and the app, and holds the connection.
import { connect, tokenExpiry } from "../fanwire.js";
import { connectionState } from "../ui/connection.js";
import { fill, h } from "../ui/dom.js";
import { describeError } from "../ui/format.js";
import { brand, startAging } from "../ui/text.js";
import { toastRegion } from "../ui/toasts.js";
import { signInView } from "../views/sign-in.js";
import { showAlerts } from "./alerts.js";
import { App } from "./app.js";
import { href } from "./routes.js";
import { shell } from "./shell.js";
import { forgetToken, keepLinkToken, keepToken, readToken } from "./storage.js";
import { applyTheme } from "./theme.js";

const url = new URL(".", location.href);

/** Moves a `#token=` out of the address, where it would be bookmarked and shared. */
function takeLinkToken() {
  const params = new URLSearchParams(location.hash.slice(1));
  const token = location.hash.startsWith("#/") ? null : params.get("token");
  if (token) {
    keepLinkToken(token);
    history.replaceState(null, "", href(params.get("view") ?? "home"));
  }
  return Boolean(token);
}

/** @param {string} [notice] */
function showSignIn(notice) {
  /** @param {string} token */
  function onToken(token) {
    keepToken(token);
    enter(token);
  }
  document.title = "Sign in · fanwire";
  fill(document.body, signInView({ url, notice, onToken }));
}

/** @param {string} token */
async function enter(token) {
  const client = connect({ url, token });
  /** @param {string} notice */
  function leave(notice) {
    forgetToken(token);
    history.replaceState(null, "", location.pathname);
    fill(toastRegion);
    showSignIn(notice);
  }
  client.on("state", (state) => {
    if (state === "closed" && client.error) {
      const isSignedOut = client.error.reason === "signed_out";
      leave(isSignedOut ? "You are signed out." : describeError(client.error));
    }
  });
  fill(document.body, h("main", { class: "splash" }, brand(), connectionState(client)));
  const session = await client.ready.catch(() => null);
  if (session?.user) {
    showAlerts(client);
    const app = new App(client, session.user, tokenExpiry(token) === null);
    fill(document.body, shell(app), toastRegion);
  } else if (session) {
    client.close();
    leave("That token does not belong to a person. A share token opens /wall or /overlay.");
  }
}

applyTheme();
startAging();
takeLinkToken();
addEventListener("hashchange", () => takeLinkToken() && location.reload());
const token = readToken();
if (token) {
  enter(token);
} else {
  showSignIn();
}
