// How the signed-in user stands to each account that is on the page. Everything that shows one
// account shares one answer, and the questions of one turn of the event loop share one call.

/** @typedef {import("../fanwire.js").Relation} Relation */

const MAX_USERS_PER_CALL = 200;
const RETRY_MS = 3000;

export class Relations {
  #client;
  /** @type {Map<string, {relation?: Relation, listeners: Set<(relation: Relation) => void>}>} */
  #shown = new Map();
  /** @type {Set<string>} */
  #wanted = new Set();
  /** Fires "change" when this user, in any tab, has changed a relation. */
  changes = new EventTarget();

  /** @param {import("../fanwire.js").Client} client */
  constructor(client) {
    this.#client = client;
    client.on("relation", (relation) => {
      this.#publish(relation);
      this.changes.dispatchEvent(new Event("change"));
    });
    for (const name of /** @type {const} */ (["new_fan", "now_mutual", "follow_accepted"])) {
      client.on(name, ({ user }) => this.refresh(user.id));
    }
    client.on("state", (state) => {
      if (state === "live") {
        this.#shown.forEach((_, id) => this.refresh(id));
      }
    });
  }

  /** @param {string} id @param {(relation: Relation) => void} listener @param {AbortSignal} signal */
  listen(id, listener, signal) {
    const entry = this.#shown.get(id) ?? { listeners: new Set() };
    this.#shown.set(id, entry);
    entry.listeners.add(listener);
    signal.addEventListener("abort", () => {
      entry.listeners.delete(listener);
      if (entry.listeners.size === 0) {
        this.#shown.delete(id);
      }
    });
    if (entry.relation) {
      listener(entry.relation);
    }
    this.refresh(id);
  }

  /** Calls `follow`, `block` or the like, and shows the outcome. @param {string} method @param {string} id */
  async change(method, id) {
    const changed = this.#client.call(method, { user: id });
    await Promise.all([changed, this.#fetch([id])]);
    this.changes.dispatchEvent(new Event("change"));
  }

  /** @param {string} id */
  refresh(id) {
    if (!this.#shown.has(id)) {
      return;
    }
    if (this.#wanted.size === 0) {
      setTimeout(() => this.#fetchWanted());
    }
    this.#wanted.add(id);
  }

  #fetchWanted() {
    const ids = [...this.#wanted];
    this.#wanted.clear();
    while (ids.length > 0) {
      this.#fetch(ids.splice(0, MAX_USERS_PER_CALL));
    }
  }

  /** @param {string[]} users */
  async #fetch(users) {
    try {
      const { items } = await this.#client.call("relation", { users });
      items.forEach((/** @type {Relation} */ relation) => this.#publish(relation));
    } catch (error) {
      if (/** @type {import("../fanwire.js").FanwireError} */ (error).isTemporary) {
        setTimeout(() => users.forEach((id) => this.refresh(id)), RETRY_MS);
      }
    }
  }

  /** @param {Relation} relation */
  #publish(relation) {
    const entry = this.#shown.get(relation.id);
    if (entry) {
      entry.relation = relation;
      entry.listeners.forEach((listener) => listener(relation));
    }
  }
}
