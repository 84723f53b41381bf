// A real `fanwire serve` on a free port, and the ways to talk to it.
import { SignJWT } from "jose";
import { assertNoSanitizerReport, spawnFanwire } from "./binary.js";
import { Client } from "./client.js";
import { record } from "./record.js";
import { httpRequest } from "./http.js";
import { temporaryFolder } from "./processes.js";
import { openStore } from "./store.js";
import { waitFor, withDeadline } from "./wait.js";

export const API_KEY = "api-key-for-tests-0123456789abcdef0123456789";
export const JWT_SECRET = "jwt-secret-for-tests-0123456789abcdef0123456789";
export const PASSWORD = "a password for tests";

class Server {
  apiKey = API_KEY;
  #child;
  #login;
  #clients = [];
  #isKilled = false;

  constructor(child, store, login) {
    this.#child = child;
    this.#login = login;
    this.store = store;
    this.pid = child.pid;
    this.url = child.stdout.match(/fanwire is ready at (\S+?)\/?\n/)[1];
    this.wsUrl = `${this.url.replace(/^http/, "ws")}/ws`;
    this.port = Number(new URL(this.url).port);
    const metrics = child.stdout.match(/metrics are at (\S+)/);
    this.metricsUrl = metrics && new URL("/metrics", metrics[1]).href;
  }

  log() {
    return this.#child.stderr;
  }

  /** Each series by its name as written, labels and all. */
  async metrics() {
    const { text } = await httpRequest(this.metricsUrl);
    const samples = [...text.matchAll(/^([^#\s].*) (\S+)$/gm)];
    return Object.fromEntries(samples.map(([, series, value]) => [series, Number(value)]));
  }

  /** An HS256 token, good for an hour. A claim that is undefined is left out. */
  token(id, claims = {}) {
    const now = Math.floor(Date.now() / 1000);
    return new SignJWT({ sub: id, iat: now, exp: now + 3600, ...claims })
      .setProtectedHeader({ alg: "HS256" })
      .sign(Buffer.from(JWT_SECRET));
  }

  async connect(options) {
    const client = await Client.connect(this.wsUrl, options);
    this.#clients.push(client);
    return client;
  }

  /** A new connection signed in with `token`. `client.auth` is the answer to `auth`. */
  async authenticate(token, since) {
    const client = await this.connect();
    const auth = await client.call("auth", { token, since });
    return Object.assign(client, { auth, token, id: auth.user?.id });
  }

  /** With JWTs, signs in as the id `name`. With passwords, registers that username. */
  async signIn(name, { claims, since } = {}) {
    if (this.#login === "jwt") {
      return this.authenticate(await this.token(name, claims), since);
    }
    const client = await this.connect();
    const auth = await client.call("register", { username: name, password: PASSWORD });
    return Object.assign(client, { auth, token: auth.token, id: auth.user.id, password: PASSWORD });
  }

  backend() {
    return this.authenticate(this.apiKey);
  }

  /** Calls over HTTP. A null token sends no Authorization header. */
  async api(method, params = {}, token = this.apiKey) {
    const { status, text } = await httpRequest(`${this.url}/api/${method}`, {
      method: "POST",
      headers: {
        "content-type": "application/json",
        ...(token && { authorization: `Bearer ${token}` }),
      },
      body: typeof params === "string" ? params : JSON.stringify(params),
    });
    const body = JSON.parse(text);
    record("method", status === 200 && method);
    record("reason", body.error?.data?.reason);
    return { status, body };
  }

  /**
   * Sends SIGTERM, and fails if the server ends badly or a sanitizer spoke. Its clients are dropped
   * first, which spares the drain, unless `keepClients` is set.
   */
  async stop({ keepClients = false } = {}) {
    if (!keepClients) {
      this.#clients.forEach((client) => client.socket.terminate());
    }
    this.#child.signal("SIGTERM");
    const { code, signal } = await this.#ended();
    if (code !== 0 && !this.#isKilled) {
      throw new Error(`the server ended with ${signal ?? code}:\n${this.log()}`);
    }
  }

  /** SIGKILL for the server and all its workers. */
  async kill() {
    this.#isKilled = true;
    this.#child.killGroup();
    await this.#ended();
  }

  async #ended() {
    try {
      return await withDeadline(this.#child.ended, () => `the server to end:\n${this.log()}`);
    } finally {
      this.#child.killGroup();
      assertNoSanitizerReport(this.#child);
    }
  }
}

function serveArguments({ flags = [], limits = false, tls = false, workers = 1 }) {
  const defaults = [
    ["--listen", "127.0.0.1:0"],
    ["--metrics-listen", "127.0.0.1:0"],
    ["--workers", workers],
    tls ? [] : ["--no-tls"],
    limits ? [] : ["--no-rate-limits"],
  ];
  const unset = defaults.filter(([flag]) => !flags.includes(flag));
  return ["serve", ...unset.flat(), ...flags].map(String);
}

/**
 * Options: `login` ("jwt" or "password"), `flags` (they replace our own), `env` (undefined unsets),
 * `limits`, `tls`, `workers`, `command` (see spawnFanwire), and `store`: another server's,
 * `{ url, prefix }`, or `{ dataDir }` for the private Redis.
 */
export async function startServer(options = {}) {
  const { login = "jwt" } = options;
  const store = await openStore(options.store);
  const env = {
    FANWIRE_API_KEY: API_KEY,
    FANWIRE_JWT_SECRET: login === "jwt" ? JWT_SECRET : undefined,
    FANWIRE_DATA_DIR: store.dataDir ?? temporaryFolder(),
    ...options.env,
  };
  const child = spawnFanwire(serveArguments(options), { store, env, command: options.command });
  try {
    await waitFor(() => /ready at \S+\n/.test(child.stdout) || child.status, "it to be ready");
    if (child.status) {
      const { code, signal } = await withDeadline(child.ended, "its output");
      throw new Error(`it ended with ${signal ?? code}`);
    }
    return new Server(child, store, login);
  } catch (error) {
    child.killGroup();
    throw new Error(`the server did not start: ${error.message}\n${child.stderr}`, {
      cause: error,
    });
  }
}
