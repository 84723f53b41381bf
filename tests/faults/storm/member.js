// One user with one socket. It reconnects with `since`, as a real client does, and keeps what is
// needed to tell whether every stored event came once and in order.
import { setTimeout as pause } from "node:timers/promises";

const RECONNECT_MS = 50;
const STORED = new Set(["new_fan", "now_mutual", "follow_request", "follow_accepted", "notice"]);

export class Member {
  /** The seqs received, and the markers of the notices among them, since the last audit. */
  received = new Set();
  markers = new Set();
  /** The markers of notices whose sending was acknowledged. */
  owed = new Set();
  auditedSeq = 0;
  gapSeq = 0;
  lastSeq = 0;
  /** Whether the account is safe from a failover, and is not being deleted. */
  isEstablished = false;
  client;
  #crowd;

  constructor(id, crowd) {
    this.id = id;
    this.#crowd = crowd;
  }

  /** Returns whether it now has a socket. */
  async connect(server) {
    if (this.client?.isOpen) {
      return true;
    }
    this.#noteClosing(await this.client?.closed);
    this.client = undefined;
    let client;
    try {
      client = await server.connect();
      await client.call("auth", { token: await server.token(this.id), since: this.lastSeq });
      this.client = client;
      return true;
    } catch {
      client?.socket.terminate();
      await pause(RECONNECT_MS);
      return false;
    }
  }

  #noteClosing(code) {
    this.takeEvents();
    if (code && this.isEstablished && !this.#crowd.maySocketsClose) {
      this.#crowd.ledger.problems.push(`the socket of ${this.id} was closed with ${code}`);
    }
  }

  leave() {
    this.takeEvents();
    this.client?.socket.terminate();
    this.client = undefined;
  }

  takeEvents() {
    for (const { method, params } of this.client?.events.splice(0) ?? []) {
      if (method === "gap") {
        this.gapSeq = this.lastSeq = Math.max(params.seq, this.lastSeq);
        this.#crowd.tally.gaps++;
      } else if (STORED.has(method)) {
        this.#takeStored(method, params);
      }
    }
  }

  #takeStored(method, { seq, data }) {
    const { problems } = this.#crowd.ledger;
    if (seq <= this.lastSeq) {
      problems.push(`${this.id} got ${method} ${seq} after ${this.lastSeq}`);
    }
    if (data && this.markers.has(data.marker)) {
      problems.push(`${this.id} got a notice twice`);
    }
    if (data) {
      this.markers.add(data.marker);
    }
    this.received.add(seq);
    this.lastSeq = seq;
    this.#crowd.tally.events++;
  }
}
