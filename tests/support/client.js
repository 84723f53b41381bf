// A plain JSON-RPC client over one WebSocket. It never reconnects, so tests see all that happens.
import { once } from "node:events";
import WebSocket from "ws";
import { record } from "./record.js";
import { withDeadline } from "./wait.js";

export class CallError extends Error {
  constructor(method, { code, message, data }) {
    super(`${method}: ${message}`);
    Object.assign(this, { code, reason: data?.reason, data });
  }
}

export class Client {
  /** Every event so far, as `{ method, params }`. */
  events = [];
  #taken = new WeakSet();
  #strays = [];
  #calls = new Map();
  #waiters = new Set();
  #lastId = 0;
  #closeCode;

  /** `options` go to `ws`: origin, headers, localAddress and so on. */
  static async connect(url, options = {}) {
    const socket = new WebSocket(url, { rejectUnauthorized: false, ...options });
    const client = new Client(socket);
    await withDeadline(once(socket, "open"), `${url} to accept a WebSocket`);
    return client;
  }

  constructor(socket) {
    this.socket = socket;
    // A test that failed with sockets open must still end.
    socket.on("upgrade", (response) => response.socket.unref());
    socket.on("message", (data) => this.#receive(JSON.parse(data)));
    socket.on("close", (code) => this.#end(code));
    // A close always follows, and that is what tests look at.
    socket.on("error", () => {});
  }

  get isOpen() {
    return this.#closeCode === undefined;
  }

  /** Resolves with the close code. */
  get closed() {
    return this.#until(() => this.#closeCode, "the socket to close");
  }

  close() {
    this.socket.close(1000);
  }

  /** Resolves with the result. Rejects with a CallError, or with reason "closed". */
  call(method, params) {
    const id = ++this.#lastId;
    const answer = new Promise((resolve, reject) => {
      this.#calls.set(id, { method, resolve, reject });
    });
    if (this.isOpen) {
      this.send({ jsonrpc: "2.0", id, method, params });
    } else {
      this.#end(this.#closeCode);
    }
    return withDeadline(answer, () => `${this.#name} to get an answer to ${method}`);
  }

  /** Sends a string as it is, and any other value as JSON. */
  send(message) {
    this.socket.send(typeof message === "string" ? message : JSON.stringify(message));
  }

  /** Takes the next message that is neither an event nor the answer to a `call`. */
  receive() {
    return this.#until(() => this.#strays.shift(), "an answer");
  }

  /** Takes the oldest event of this name not yet taken, and resolves with its params. */
  async next(name, matches = () => true, timeout = undefined) {
    const isWanted = (event) =>
      event.method === name && !this.#taken.has(event) && matches(event.params);
    const take = () => {
      const event = this.events.find(isWanted);
      return event && this.#taken.add(event) && event;
    };
    return (await this.#until(take, `a ${name} event`, timeout)).params;
  }

  /** The params of every event of this name so far. */
  seen(name) {
    return this.events.filter((event) => event.method === name).map((event) => event.params);
  }

  get #name() {
    return this.id ? `client ${this.id}` : "a client";
  }

  #until(find, what, timeout) {
    let waiter;
    const explain = () =>
      `${what} on ${this.#name}, whose last events were ${JSON.stringify(this.events.slice(-5))}`;
    const found = new Promise((resolve, reject) => {
      waiter = () => {
        const value = find();
        if (value) {
          resolve(value);
        } else if (this.isOpen) {
          return;
        } else {
          reject(new Error(`closed with ${this.#closeCode} while waiting for ${explain()}`));
        }
        this.#waiters.delete(waiter);
      };
      this.#waiters.add(waiter);
      waiter();
    });
    return withDeadline(found, explain, timeout).finally(() => this.#waiters.delete(waiter));
  }

  #receive(message) {
    [message].flat().forEach((part) => record("reason", part.error?.data?.reason));
    if (message.method) {
      record("event", message.method);
      this.events.push({ method: message.method, params: message.params });
    } else if (this.#calls.has(message.id)) {
      this.#answer(message);
    } else {
      this.#strays.push(message);
    }
    this.#waiters.forEach((waiter) => waiter());
  }

  #answer({ id, result, error }) {
    const { method, resolve, reject } = this.#calls.get(id);
    this.#calls.delete(id);
    if (error) {
      reject(new CallError(method, error));
    } else {
      record("method", method);
      resolve(result);
    }
  }

  #end(code) {
    this.#closeCode = code;
    const error = { code, message: `the socket closed with ${code}`, data: { reason: "closed" } };
    this.#calls.forEach(({ method, reject }) => reject(new CallError(method, error)));
    this.#calls.clear();
    this.#waiters.forEach((waiter) => waiter());
  }
}
