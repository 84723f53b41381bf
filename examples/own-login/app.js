// A small app with its own users and its own login, and the three routes that tie it to fanwire.
// docs/integration.md says how to run it.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { SignJWT } from "jose";
import { Webhook } from "standardwebhooks";

/**
 * @typedef {{fanwireUrl: string, jwtSecret: string, apiKey: string, webhookSecret: string}} Settings
 * @typedef {{id: string, username: string, name: string}} User
 * @typedef {{body: string, headers: Record<string, string>, user?: User}} Call
 * @typedef {{status?: number, headers?: Record<string, string>, body?: unknown}} Answer
 */

/** Stands for a table of password hashes: each of the made-up users has this password. */
export const PASSWORD = "example";

const PAGE = readFileSync(new URL("index.html", import.meta.url), "utf8");
const PAGE_SCRIPT = readFileSync(new URL("page.js", import.meta.url), "utf8");

/** @param {Settings} settings */
export function createApp(settings) {
  /** @type {User[]} */
  const users = [
    { id: "1", username: "ada", name: "Ada Example" },
    { id: "2", username: "bob", name: "Bob Example" },
  ];
  /** @type {Map<string, User>} */
  const sessions = new Map();
  /** The app's own copy of the graph, as "FOLLOWER FOLLOWED". @type {Set<string>} */
  const follows = new Set();

  /** Throws unless fanwire signed the request. @param {Call} call @returns {any} */
  const verified = (call) => new Webhook(settings.webhookSecret).verify(call.body, call.headers);

  /** @param {string} method @param {object} params */
  async function callFanwire(method, params) {
    const response = await fetch(`${settings.fanwireUrl}/api/${method}`, {
      method: "POST",
      headers: { authorization: `Bearer ${settings.apiKey}` },
      body: JSON.stringify(params),
    });
    if (!response.ok) {
      throw new Error(`${method} failed: ${await response.text()}`);
    }
  }

  /** @type {Record<string, (call: Call) => Answer | Promise<Answer>>} */
  const routes = {
    "GET /": () => ({ headers: { "content-type": "text/html" }, body: PAGE }),
    "GET /page.js": () => ({ headers: { "content-type": "text/javascript" }, body: PAGE_SCRIPT }),
    "GET /settings": () => ({ body: { fanwireUrl: settings.fanwireUrl, users } }),

    "POST /login"({ body }) {
      const { username, password } = JSON.parse(body);
      const user = users.find((candidate) => candidate.username === username);
      if (!user || password !== PASSWORD) {
        return { status: 401 };
      }
      const session = randomUUID();
      sessions.set(session, user);
      return { headers: { "set-cookie": `session=${session}; HttpOnly; SameSite=Strict` } };
    },

    async "POST /rename"({ body, user }) {
      if (!user) {
        return { status: 401 };
      }
      user.name = String(JSON.parse(body).name);
      await callFanwire("refresh_user", { user: user.id });
      return {};
    },

    // 1. The app's login becomes a short-lived token.
    async "GET /fanwire/token"({ user }) {
      if (!user) {
        return { status: 401 };
      }
      const token = await new SignJWT({ sub: user.id })
        .setProtectedHeader({ alg: "HS256" })
        .setIssuedAt()
        .setExpirationTime("10m")
        .sign(Buffer.from(settings.jwtSecret));
      return { headers: { "cache-control": "no-store" }, body: { token } };
    },

    // 2. --profile-url: fanwire asks who these ids are.
    "POST /fanwire/profiles"(call) {
      const { ids } = verified(call);
      return { body: { items: users.filter((user) => ids.includes(user.id)) } };
    },

    // 3. --webhook-url: the app's copy follows the graph. A repeat does no harm.
    "POST /fanwire/webhook"(call) {
      const { type, data } = verified(call);
      if (type === "follow") {
        follows.add(`${data.from} ${data.to}`);
      } else if (type === "unfollow") {
        follows.delete(`${data.from} ${data.to}`);
      } else if (type === "delete") {
        const ended = [...follows].filter((pair) => pair.split(" ").includes(data.from));
        ended.forEach((pair) => follows.delete(pair));
      }
      return {};
    },
  };

  /** @param {import("node:http").IncomingMessage} request @returns {Promise<Answer>} */
  async function answer(request) {
    const route = routes[`${request.method} ${request.url}`];
    const headers = /** @type {Record<string, string>} */ (request.headers);
    const user = sessions.get(/session=([\w-]+)/.exec(headers.cookie ?? "")?.[1] ?? "");
    return route ? route({ body: await text(request), headers, user }) : { status: 404 };
  }

  const server = createServer(async (request, response) => {
    const refusal = (/** @type {Error} */ error) => ({ status: 400, body: error.message });
    /** @type {Answer} */
    const { status = 200, headers, body = {} } = await answer(request).catch(refusal);
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(headers?.["content-type"] ? body : JSON.stringify(body));
  });
  return { server, follows };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { server } = createApp({
    fanwireUrl: process.env.FANWIRE_URL ?? "http://127.0.0.1:8080",
    jwtSecret: process.env.FANWIRE_JWT_SECRET ?? "",
    apiKey: process.env.FANWIRE_API_KEY ?? "",
    webhookSecret: process.env.FANWIRE_WEBHOOK_SECRET ?? "",
  });
  const port = Number(process.env.PORT ?? 3000);
  server.listen(port, "127.0.0.1", () => console.log(`open http://127.0.0.1:${port}/`));
}
