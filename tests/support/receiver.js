// An app's webhook endpoint, which verifies each request with the Standard Webhooks library.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { waitFor } from "./wait.js";

const SECRET = `whsec_${Buffer.from("a webhook secret for the tests!!").toString("base64")}`;

class Receiver {
  /** Every request, as its body with `id` and a `line` of "TYPE FROM TO". */
  attempts = [];
  /** Those that were answered with 2xx, in the order of the answers. */
  accepted = [];
  /** Gives the status for an attempt, or a promise of it. */
  answer = () => 204;
  #faults = [];
  #port = 0;
  #server = createServer((request, response) => this.#handle(request, response));

  async listen() {
    await once(this.#server.listen(this.#port, "127.0.0.1").unref(), "listening");
    this.#port = this.#server.address().port;
  }

  /** Refuses connections until `listen`. Fails if any signature so far was wrong. */
  close() {
    this.#server.close();
    this.#server.closeAllConnections();
    assert.deepEqual(this.#faults, []);
  }

  /** For startServer. */
  options(...flags) {
    return {
      flags: ["--webhook-url", `http://127.0.0.1:${this.#port}/hooks`, ...flags],
      env: { FANWIRE_WEBHOOK_SECRET: SECRET },
    };
  }

  /** Waits for at least `count` accepted webhooks that match, and gives them all. */
  received(count, matches = () => true) {
    const found = () => this.accepted.filter(matches);
    const what = () => `${count} webhooks; there are ${found().map((hook) => hook.line)}`;
    return waitFor(() => found().length >= count && found(), { what });
  }

  async #handle(request, response) {
    const body = await text(request).catch(() => undefined);
    if (body === undefined) {
      return;
    }
    try {
      const message = new Webhook(SECRET).verify(body, request.headers);
      const line = `${message.type} ${message.data.from} ${message.data.to}`;
      const attempt = { ...message, id: request.headers["webhook-id"], line };
      this.attempts.push(attempt);
      response.statusCode = await this.answer(attempt);
      if (response.statusCode < 300) {
        this.accepted.push(attempt);
      }
    } catch (error) {
      this.#faults.push(error);
    }
    response.end();
  }
}

export async function startReceiver() {
  const receiver = new Receiver();
  await receiver.listen();
  return receiver;
}
