// The fanwire client, for browsers and Node. It speaks the protocol and draws nothing.
//
// A Link is one WebSocket and dies with it. A Client outlives its links: it signs each new one in,
// asks for the events that it missed, and watches again what was watched.

/**
 * @typedef {{id: string, username: string | null, name: string | null, avatar: string | null,
 *   data?: unknown}} Profile
 * @typedef {{id: string, fans: number, following: number, mutuals: number}} Counts
 * @typedef {{id: string, is_following: boolean, is_fan: boolean, is_mutual: boolean,
 *   fan_rank: number | null, is_requested?: boolean, is_blocked?: boolean,
 *   is_muted?: boolean}} Relation
 * @typedef {{user: Profile | null, seq: number, read_seq: number, unread: number,
 *   share?: {users: string[], all: boolean, alerts: boolean}}} Session
 * @typedef {{seq: number, at: number, user: Profile}} PersonEvent
 * @typedef {"connecting" | "live" | "reconnecting" | "closed"} State
 */

/**
 * @typedef {object} Events
 * @property {PersonEvent & {fans: number, to?: string}} new_fan
 * @property {PersonEvent} now_mutual
 * @property {PersonEvent} follow_request
 * @property {PersonEvent} follow_accepted
 * @property {{seq: number, at: number, data: any}} notice
 * @property {{seq: number, unread: number}} gap
 * @property {{seq: number, unread: number}} read
 * @property {Relation} relation
 * @property {Counts} counts
 * @property {{user: Profile, at: number, data: any}} announcement
 * @property {State} state The client's own: its state has changed.
 * @property {Error} error The client's own: something failed that no call was waiting for.
 */

/**
 * @typedef {object} Options
 * @property {string | URL} url The server's address, as http(s) or ws(s). `/ws` is added if absent.
 * @property {string | (() => string | Promise<string>)} [token] A function is called for each
 *   connection, and again before a JWT expires. Without a token, call `login` or `register`.
 * @property {number} [since] Replay the stored events after this `seq`.
 * @property {number} [timeoutMs] How long a call or a connection attempt may take.
 * @property {number} [heartbeatMs] How long a link may be silent before it is tested.
 * @property {number} [minRetryMs] The first retry comes at a random time within this.
 * @property {number} [maxRetryMs] That window doubles with each failure, up to this.
 * @property {new (url: string) => any} [WebSocket] By default the global one, or the `ws` package.
 */

/**
 * @typedef {ReturnType<typeof setTimeout>} Timer
 * @typedef {{method: string, params: object, resolve(result: any): void,
 *   reject(error: Error): void}} Call
 * @typedef {{users: Set<string>, onCounts?: (counts: Counts) => void,
 *   onError?: (error: FanwireError) => void}} Watch
 */

const DEFAULTS = { timeoutMs: 15000, heartbeatMs: 20000, minRetryMs: 1000, maxRetryMs: 30000 };
const MAX_WAITING_CALLS = 1000;
const MAX_TIMER_MS = 2 ** 31 - 1;
const STABLE_LINK_MS = 10000;
const CLOSE_SIGNED_OUT = 4001;
const SIGN_IN_METHODS = new Set(["auth", "login", "register"]);
const RESUME_POINTS = new Set([
  "new_fan",
  "now_mutual",
  "follow_request",
  "follow_accepted",
  "notice",
  "gap",
]);

export class FanwireError extends Error {
  /**
   * @param {number} code
   * @param {string} message
   * @param {{reason?: string, retry_ms?: number}} [data]
   */
  constructor(code, message, data = {}) {
    super(message);
    this.name = "FanwireError";
    this.code = code;
    this.reason = data.reason ?? "unknown";
    this.retryMs = data.retry_ms;
  }

  /** Whether the same call may succeed a little later. */
  get isTemporary() {
    return this.code === 503 || this.reason === "rate_limited";
  }
}

/** @param {string} reason @param {string} message */
const unavailable = (reason, message) => new FanwireError(503, message, { reason });

/**
 * When a JWT expires, in milliseconds since 1970; null for any other token.
 * @param {string} token
 * @returns {number | null}
 */
export function tokenExpiry(token) {
  try {
    const claims = token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/");
    const { exp } = JSON.parse(atob(claims));
    return typeof exp === "number" ? exp * 1000 : null;
  } catch {
    return null;
  }
}

/** @param {string | URL} address */
function socketUrl(address) {
  const url = new URL(address, globalThis.location?.href);
  if (!/^(http|ws)s?:$/.test(url.protocol)) {
    throw new TypeError("url must start with https://, http://, wss:// or ws://");
  }
  const path = url.pathname.replace(/\/(ws\/?)?$/, "");
  return `${url.protocol.replace("http", "ws")}//${url.host}${path}/ws${url.search}`;
}

async function defaultWebSocket() {
  // @ts-ignore: only Node before 22 gets this far, and `ws` has no types of its own.
  return globalThis.WebSocket ?? (await import("ws")).default;
}

/** One listener's exception must not starve the others, nor be swallowed. */
function isolate(/** @type {() => void} */ run) {
  try {
    run();
  } catch (error) {
    queueMicrotask(() => {
      throw error;
    });
  }
}

class Link {
  /** @type {Map<number, Call>} */
  #calls = new Map();
  #nextId = 1;
  /** @type {Timer | undefined} */
  #timer;
  #heardAt = 0;
  #socket;
  #limits;
  #owner;

  /**
   * @param {WebSocket} socket
   * @param {typeof DEFAULTS} limits
   * @param {{onOpen(): void, onEvent(name: string, params: any): void,
   *   onLost(message: string, code?: number): void}} owner
   */
  constructor(socket, limits, owner) {
    this.#socket = socket;
    this.#limits = limits;
    this.#owner = owner;
    let failure = "";
    socket.onopen = () => {
      this.#heardAt = Date.now();
      this.#checkSilence();
      owner.onOpen();
    };
    socket.onmessage = ({ data }) => this.#receive(data);
    socket.onerror = (event) => (failure = "message" in event ? String(event.message) : "");
    socket.onclose = ({ code, reason }) =>
      owner.onLost(failure || reason || `the connection closed with code ${code}`, code);
  }

  /** @param {Call} call */
  send(call) {
    const id = this.#nextId++;
    try {
      const { method, params } = call;
      this.#socket.send(JSON.stringify({ jsonrpc: "2.0", id, method, params }));
      this.#calls.set(id, call);
    } catch (error) {
      call.reject(/** @type {Error} */ (error));
    }
  }

  close() {
    clearTimeout(this.#timer);
    const socket = this.#socket;
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
    // `ws` would wait half a minute for a dead peer's answer, and keep the process alive.
    /** @type {{terminate?(): void}} */ (socket).terminate?.();
    for (const call of this.#calls.values()) {
      call.reject(unavailable("outcome_unknown", "the connection ended before the answer came"));
    }
    this.#calls.clear();
  }

  /** @param {string} text */
  #receive(text) {
    this.#heardAt = Date.now();
    let message;
    try {
      message = JSON.parse(text);
    } catch {
      this.#owner.onLost("the server sent something other than JSON");
      return;
    }
    if (message?.method) {
      this.#owner.onEvent(message.method, message.params);
      return;
    }
    const call = this.#calls.get(message?.id);
    this.#calls.delete(message?.id);
    if (message?.error) {
      call?.reject(new FanwireError(message.error.code, message.error.message, message.error.data));
    } else {
      call?.resolve(message.result);
    }
  }

  // Browsers hide the server's pings, so the only way to tell quiet from dead is to ask.
  #checkSilence() {
    const { heartbeatMs, timeoutMs } = this.#limits;
    const left = this.#heardAt + heartbeatMs - Date.now();
    if (left > 0) {
      this.#timer = setTimeout(() => this.#checkSilence(), Math.min(left, heartbeatMs));
      return;
    }
    const heardAt = this.#heardAt;
    this.send({ method: "ping", params: {}, resolve() {}, reject() {} });
    const judge = () =>
      this.#heardAt === heardAt
        ? this.#owner.onLost("the server stopped answering")
        : this.#checkSilence();
    this.#timer = setTimeout(judge, Math.min(timeoutMs, heartbeatMs));
  }
}

export class Client {
  /** @type {State} */
  state = "connecting";
  /** The answer to the latest sign-in. @type {Session | null} */
  session = null;
  /** Why the client gave up, if it closed by itself. @type {FanwireError | null} */
  error = null;
  /** The newest stored event so far: `since` for a later client. @type {number | undefined} */
  seq;
  /** Settles when the client is first live, or closed. @type {Promise<Session | null>} */
  ready;

  #options;
  #url;
  #token;
  /** @type {Link | null} */
  #link = null;
  /** Grows when a link is given up, so that work begun for it can tell. */
  #epoch = 0;
  #failures = 0;
  #liveAt = Infinity;
  /** @type {Set<Timer>} */
  #timers = new Set();
  /** @type {Set<Call>} */
  #waiting = new Set();
  /** @type {Set<Watch>} */
  #watches = new Set();
  /** @type {Map<string, Set<(params: any) => void>>} */
  #listeners = new Map();

  /** @param {Options} options */
  constructor(options) {
    if (!options?.url) {
      throw new TypeError("connect needs a url");
    }
    const given = Object.entries(options).filter(([, value]) => value !== undefined);
    this.#options = /** @type {Options & typeof DEFAULTS} */ ({
      ...DEFAULTS,
      ...Object.fromEntries(given),
    });
    this.#url = socketUrl(options.url);
    this.#token = options.token;
    this.seq = options.since;
    this.ready = new Promise((resolve, reject) =>
      this.on("state", (state) => {
        if (state === "live") {
          resolve(this.session);
        } else if (state === "closed") {
          reject(this.#closedError());
        }
      }),
    );
    this.ready.catch(() => {});
    globalThis.addEventListener?.("online", this.#onOnline);
    this.#dial();
  }

  /**
   * Calls a method. While there is no connection the call waits for one, in order.
   * @param {string} method
   * @param {Record<string, any>} [params]
   * @returns {Promise<any>}
   */
  call(method, params = {}) {
    if (method === "watch" && Array.isArray(params.users)) {
      return this.#callWatch(params.users);
    }
    if (method === "unwatch" && Array.isArray(params.users)) {
      return this.#callUnwatch(params.users);
    }
    return this.#request(method, params);
  }

  /**
   * Listens until the returned function is called or the signal aborts.
   * @template {keyof Events} Name
   * @param {Name} name
   * @param {(params: Events[Name]) => void} listener
   * @param {{signal?: AbortSignal}} [options]
   * @returns {() => void}
   */
  on(name, listener, { signal } = {}) {
    const listeners = this.#listeners.get(name) ?? new Set();
    const own = (/** @type {Events[Name]} */ params) => listener(params);
    this.#listeners.set(name, listeners.add(own));
    return stopOnAbort(() => void listeners.delete(own), signal);
  }

  /**
   * Gives these users' counts now, at each change and after each reconnect, until the returned
   * function is called or the signal aborts. Watches of one user do not disturb each other.
   * @param {Array<string | number>} users
   * @param {(counts: Counts) => void} [onCounts]
   * @param {{signal?: AbortSignal, onError?: (error: FanwireError) => void}} [options]
   * @returns {() => void}
   */
  watch(users, onCounts = () => {}, { signal, onError } = {}) {
    const watch = { users: new Set(users.map(String)), onCounts, onError };
    this.#watches.add(watch);
    this.#sendWatch(watch);
    return stopOnAbort(() => {
      if (this.#watches.delete(watch)) {
        this.#release([...watch.users]).catch(() => {});
      }
    }, signal);
  }

  /** Closes for good. The token stays valid: `call("logout")` revokes it. */
  close() {
    if (this.state === "closed") {
      return;
    }
    this.#hangUp();
    globalThis.removeEventListener?.("online", this.#onOnline);
    this.#waiting.forEach((call) => call.reject(this.#closedError()));
    this.#watches.clear();
    this.#setState("closed");
  }

  /** @param {string} method @param {Record<string, any>} params @returns {Promise<any>} */
  #request(method, params, link = this.state === "live" ? this.#link : null) {
    if (this.state === "closed") {
      return Promise.reject(this.#closedError());
    }
    if (!link && this.#waiting.size >= MAX_WAITING_CALLS) {
      return Promise.reject(unavailable("not_connected", "too many calls wait for a connection"));
    }
    return new Promise((resolve, reject) => {
      const finish = () => (clearTimeout(timer), this.#waiting.delete(call));
      /** @type {Call} */
      const call = {
        method,
        params,
        reject: (error) => (finish(), reject(error)),
        resolve: (result) => {
          finish();
          // Not left to the promise: events that follow the answer may be in the same packet.
          if (SIGN_IN_METHODS.has(method)) {
            this.#adoptSession(result, result.token ?? params.token);
          }
          resolve(result);
        },
      };
      const giveUp = () =>
        call.reject(
          this.#waiting.has(call)
            ? unavailable("not_connected", "there is no connection to the server")
            : unavailable("outcome_unknown", "the server did not answer in time"),
        );
      const timer = setTimeout(giveUp, this.#options.timeoutMs);
      if (link) {
        link.send(call);
      } else {
        this.#waiting.add(call);
      }
    });
  }

  /** @param {Session} session @param {string} token */
  #adoptSession(session, token) {
    const isSomeoneElse = this.session && this.session.user?.id !== session.user?.id;
    if (session.user && (this.seq === undefined || isSomeoneElse)) {
      this.seq = session.seq;
    }
    this.session = session;
    if (typeof this.#token !== "function") {
      this.#token = token;
    }
  }

  async #dial() {
    const epoch = this.#epoch;
    this.#after(this.#options.timeoutMs, () => {
      if (this.state !== "live") {
        this.#retry(unavailable("not_connected", "connecting took too long"));
      }
    });
    try {
      const Socket = this.#options.WebSocket ?? (await defaultWebSocket());
      const token = await this.#fetchToken();
      if (epoch === this.#epoch) {
        this.#link = new Link(new Socket(this.#url), this.#options, {
          onOpen: () => this.#signIn(token),
          onEvent: (name, params) => this.#onEvent(name, params),
          onLost: (message, code) =>
            code === CLOSE_SIGNED_OUT
              ? this.#fail(new FanwireError(401, message, { reason: "signed_out" }))
              : this.#retry(unavailable("not_connected", message)),
        });
      }
    } catch (error) {
      if (epoch === this.#epoch) {
        this.#retry(/** @type {Error} */ (error));
      }
    }
  }

  async #fetchToken() {
    if (typeof this.#token !== "function") {
      return this.#token;
    }
    const token = await this.#token();
    if (typeof token !== "string" || !token) {
      throw new TypeError("the token function gave no token");
    }
    return token;
  }

  /** @param {string | undefined} token */
  async #signIn(token) {
    const epoch = this.#epoch;
    try {
      if (token) {
        await this.#request("auth", { token, since: this.seq }, this.#link);
      }
      if (epoch === this.#epoch) {
        this.#goLive(token);
      }
    } catch (caught) {
      const error = /** @type {FanwireError} */ (caught);
      const canRenew = error.reason === "expired_token" && typeof this.#token === "function";
      if (epoch === this.#epoch && (error.isTemporary || canRenew)) {
        this.#retry(error);
      } else if (epoch === this.#epoch) {
        this.#fail(error);
      }
    }
  }

  /** @param {string | undefined} token */
  #goLive(token) {
    this.state = "live";
    this.#liveAt = Date.now();
    for (const call of this.#waiting) {
      this.#waiting.delete(call);
      this.#link?.send(call);
    }
    // After those, as an `unwatch` among them may be older than a watch.
    this.#watches.forEach((watch) => this.#sendWatch(watch));
    this.#planRefresh(token);
    this.#emit("state", "live");
  }

  /** @param {string | undefined} token */
  async #planRefresh(token) {
    const expiry = token && typeof this.#token === "function" ? tokenExpiry(token) : null;
    if (expiry === null) {
      return;
    }
    const epoch = this.#epoch;
    // The server's clock decides when a token expires, and this device's may be far off.
    const { at } = await this.#request("ping", {}).catch(() => ({ at: Date.now() }));
    const left = expiry - at;
    if (epoch === this.#epoch) {
      this.#after(Math.max(left - 60000, left / 2, 500), () => this.#refresh(token));
    }
  }

  /** A failure leaves the old token in place, to be tried again in half of its remaining time. */
  async #refresh(/** @type {string | undefined} */ token) {
    const epoch = this.#epoch;
    try {
      const fresh = await this.#fetchToken();
      if (epoch === this.#epoch && fresh !== token) {
        await this.#request("auth", { token: fresh });
        token = fresh;
      }
    } catch (error) {
      this.#emit("error", error);
    }
    if (epoch === this.#epoch) {
      this.#planRefresh(token);
    }
  }

  /** @param {Watch} watch */
  #sendWatch(watch) {
    if (this.state !== "live" || !this.#watches.has(watch) || watch.users.size === 0) {
      return;
    }
    const epoch = this.#epoch;
    this.#link?.send({
      method: "watch",
      params: { users: [...watch.users] },
      resolve: ({ items }) =>
        items.forEach((/** @type {Counts} */ item) => this.#onEvent("counts", item)),
      reject: (caught) => {
        const error = /** @type {FanwireError} */ (caught);
        if (epoch !== this.#epoch) {
          return;
        }
        if (error.isTemporary) {
          const wait = (error.retryMs ?? 0) + this.#options.minRetryMs * (1 + Math.random());
          this.#after(wait, () => this.#sendWatch(watch));
        } else if (this.#watches.delete(watch)) {
          isolate(() => (watch.onError ? watch.onError(error) : this.#emit("error", error)));
        }
      },
    });
  }

  /** @param {Array<string | number>} users */
  async #callWatch(users) {
    const watch = { users: new Set(users.map(String)) };
    this.#watches.add(watch);
    try {
      return await this.#request("watch", { users });
    } catch (error) {
      this.#watches.delete(watch);
      throw error;
    }
  }

  /** Undoes one `call("watch")` for each of the users. @param {Array<string | number>} users */
  #callUnwatch(users) {
    const ids = users.map(String);
    for (const id of ids) {
      const watch = [...this.#watches].find((each) => !each.onCounts && each.users.has(id));
      if (watch?.users.delete(id) && watch.users.size === 0) {
        this.#watches.delete(watch);
      }
    }
    return this.#release(ids);
  }

  /** @param {string[]} ids */
  async #release(ids) {
    const watches = [...this.#watches];
    const users = ids.filter((id) => !watches.some((watch) => watch.users.has(id)));
    const isWanted = users.length > 0 && this.state !== "closed";
    return isWanted ? this.#request("unwatch", { users }) : {};
  }

  /** @param {string} name @param {any} params */
  #onEvent(name, params) {
    // A share token hears other people's events, which are no place to resume from.
    if (RESUME_POINTS.has(name) && this.session?.user) {
      this.seq = Math.max(this.seq ?? 0, params.seq);
    }
    if (name === "counts") {
      for (const { users, onCounts } of this.#watches) {
        if (users.has(params.id)) {
          isolate(() => onCounts?.(params));
        }
      }
    }
    this.#emit(name, params);
  }

  /** @param {Error & {retryMs?: number}} error */
  #retry(error) {
    // A link that comes up and drops at once must not reset the backoff.
    if (Date.now() - this.#liveAt > STABLE_LINK_MS) {
      this.#failures = 0;
    }
    this.#hangUp();
    const { minRetryMs, maxRetryMs } = this.#options;
    const window = Math.min(maxRetryMs, minRetryMs * 2 ** this.#failures++);
    this.#after((error.retryMs ?? 0) + Math.random() * window, () => this.#dial());
    this.#setState(this.state === "connecting" ? "connecting" : "reconnecting");
    this.#emit("error", error);
  }

  #onOnline = () => {
    if (this.state !== "live") {
      this.#failures = 0;
      this.#retry(unavailable("not_connected", "the network has changed"));
    }
  };

  /** @param {FanwireError} error */
  #fail(error) {
    this.error = error;
    this.close();
  }

  #hangUp() {
    this.#epoch++;
    this.#liveAt = Infinity;
    this.#timers.forEach((timer) => clearTimeout(timer));
    this.#timers.clear();
    this.#link?.close();
    this.#link = null;
  }

  /** A timer that ends with the current link. @param {number} ms @param {() => void} run */
  #after(ms, run) {
    const fire = () => (this.#timers.delete(timer), run());
    const timer = setTimeout(fire, Math.min(ms, MAX_TIMER_MS));
    this.#timers.add(timer);
  }

  #closedError() {
    return this.error ?? new FanwireError(0, "the client is closed", { reason: "closed" });
  }

  /** @param {State} state */
  #setState(state) {
    if (state !== this.state) {
      this.state = state;
      this.#emit("state", state);
    }
  }

  /** @param {string} name @param {unknown} params */
  #emit(name, params) {
    for (const listener of [...(this.#listeners.get(name) ?? [])]) {
      isolate(() => listener(params));
    }
  }
}

/** @param {() => void} stop @param {AbortSignal} [signal] */
function stopOnAbort(stop, signal) {
  const stopOnce = () => {
    signal?.removeEventListener("abort", stopOnce);
    stop();
  };
  signal?.addEventListener("abort", stopOnce);
  if (signal?.aborted) {
    stopOnce();
  }
  return stopOnce;
}

/**
 * Returns at once, and connects in the background.
 * @param {Options} options
 */
export function connect(options) {
  return new Client(options);
}
