// <fan-count user="42" token="…">: a live number in any page. It holds plain text, so it looks like
// its surroundings, and what the page put inside it shows until the first count comes.
import { connect } from "../fanwire.js";

/** @typedef {import("../fanwire.js").Client} Client */

const SERVER = new URL("..", import.meta.url);

/** One socket for each token, open while an element uses it. */
const sockets = /** @type {Map<string, {client: Client, users: number}>} */ (new Map());

/** @param {string} token @param {AbortSignal} signal */
function borrowClient(token, signal) {
  const socket = sockets.get(token) ?? { client: connect({ url: SERVER, token }), users: 0 };
  sockets.set(token, socket);
  socket.users++;
  // Given back a moment later, so that moving or redrawing elements does not reconnect.
  const giveBack = () => {
    if (--socket.users === 0) {
      sockets.delete(token);
      socket.client.close();
    }
  };
  signal.addEventListener("abort", () => setTimeout(giveBack));
  return socket.client;
}

export class FanCount extends HTMLElement {
  static observedAttributes = ["user", "token", "count", "compact"];
  /** @type {AbortController | undefined} */
  #running;

  connectedCallback() {
    this.#running?.abort();
    const { signal } = (this.#running = new AbortController());
    const user = this.getAttribute("user");
    const token = this.getAttribute("token");
    if (!user || !token) {
      this.#fail(new Error("it needs the attributes user and token"));
      return;
    }
    const client = borrowClient(token, signal);
    const onState = () =>
      client.error ? this.#fail(client.error) : this.setAttribute("state", client.state);
    const stopListening = client.on("state", onState, { signal });
    onState();
    client.watch([user], (counts) => this.#show(counts), {
      signal,
      onError: (error) => (stopListening(), this.#fail(error)),
    });
  }

  disconnectedCallback() {
    this.#running?.abort();
    this.#running = undefined;
  }

  attributeChangedCallback() {
    if (this.#running) {
      this.connectedCallback();
    }
  }

  /** @param {import("../fanwire.js").Counts} counts */
  #show(counts) {
    const name = this.getAttribute("count");
    const value = name === "following" || name === "mutuals" ? counts[name] : counts.fans;
    const notation = this.hasAttribute("compact") ? "compact" : "standard";
    this.textContent = value.toLocaleString(undefined, { notation });
    this.dispatchEvent(new CustomEvent("counts", { detail: counts }));
  }

  /** @param {Error} error */
  #fail(error) {
    this.setAttribute("state", "error");
    console.warn(`<fan-count>: ${error.message}`);
  }
}

if (!customElements.get("fan-count")) {
  customElements.define("fan-count", FanCount);
}
