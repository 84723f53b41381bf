// Seeded users on two servers, each with one call in flight, who act at random and write down the
// answers. The seed fixes their choices; timing, and so what a fault hits, differs from run to run.
import { setTimeout as pause } from "node:timers/promises";
import { Random } from "../../support/random.js";
import { Ledger } from "./ledger.js";
import { Member } from "./member.js";

// Users pick among a few neighbours, so that calls often meet on one pair.
const REACH = 6;
const IDLE_MS = 25;
const WEIGHTS = {
  follow: 400,
  unfollow: 290,
  unblock: 150,
  block: 30,
  notify: 60,
  read: 50,
  watch: 8,
  takeId: 5,
  reconnect: 5,
  announce: 1,
  leaveForGood: 1,
};
const ACTIONS = Object.entries(WEIGHTS).flatMap(([name, weight]) => Array(weight).fill(name));
const UNKNOWN = new Set(["outcome_unknown", "closed"]);
const REFUSED = new Set(["store_unavailable", "store_full", "overloaded", "blocked"]);
// What a call may meet while one of its accounts is being deleted, or was lost in a failover.
const GONE = new Set(["unknown_user", "not_signed_in", "revoked_token", "invalid_token"]);

export class Crowd {
  maySocketsClose = false;
  tally = { events: 0, gaps: 0, deletions: 0, ids: 0 };
  /** Accounts whose deletion was acknowledged since the last audit. */
  deleted = new Set();
  #stage;
  #randoms;
  #backend;
  #ids = new Set();
  #serial = 0;
  #running = [];
  #isRunning = false;
  #hurryUntil = 0;

  constructor(stage, { seed, size }) {
    this.#stage = stage;
    this.ledger = new Ledger(new Random(`${seed}/ledger`));
    this.#randoms = Array.from({ length: size }, (_, place) => new Random(`${seed}/${place}`));
    this.members = this.#randoms.map(() => this.#newMember());
  }

  #newMember() {
    const member = new Member(`u${++this.#serial}`, this);
    this.ledger.doubtAccount(member.id);
    return member;
  }

  serverFor(place) {
    return this.#stage.servers[place % 2];
  }

  /** At full speed until the tally has `operations`, and gently from then on. */
  start(operations) {
    this.#isRunning = true;
    this.#hurryUntil = operations;
    this.#running = this.members.map(async (_, place) => {
      while (this.#isRunning) {
        await this.#step(place);
      }
    });
  }

  async stop() {
    this.#isRunning = false;
    await Promise.all(this.#running);
  }

  async #step(place) {
    const member = this.members[place];
    if (!(await member.connect(this.serverFor(place)))) {
      return;
    }
    const random = this.#randoms[place];
    const size = this.members.length;
    const offset = (1 + random.below(REACH)) * (random.below(2) ? 1 : -1);
    const other = this.members[(place + offset + size) % size];
    const outcome = await this.#act(random.pick(ACTIONS), member, other);
    member.takeEvents();
    if (outcome === "resting" || this.ledger.tally.operations >= this.#hurryUntil) {
      await pause(IDLE_MS);
    }
  }

  #act(action, member, other) {
    const { client } = member;
    switch (action) {
      case "notify":
        return this.#notify(other);
      case "read":
        return this.#call(client, "fans", { limit: 10 }, [member]);
      case "watch":
        return this.#watch(member, other);
      case "announce":
        return this.#call(client, "announce", { data: { hello: true } }, [member]);
      case "takeId":
        return this.#takeId();
      case "reconnect":
        return member.leave();
      case "leaveForGood":
        return this.#delete(member);
      default:
        return this.#change(action, member, other);
    }
  }

  /** Resolves with the result, "refused" or "unknown". A null client is the backend. */
  async #call(client, method, params, people = []) {
    const { tally, problems } = this.ledger;
    try {
      const result = await (client ?? (await this.#backendClient())).call(method, params);
      tally.operations++;
      tally.acknowledged++;
      return result;
    } catch (error) {
      const isGone = GONE.has(error.reason) && people.some((person) => !person.isEstablished);
      const isRefused = isGone || REFUSED.has(error.reason);
      if (!isRefused && !UNKNOWN.has(error.reason)) {
        problems.push(`${method} ${JSON.stringify(params)}: ${error.reason}: ${error.message}`);
      }
      // A call that the store never saw does not count as an operation.
      if (error.code === 503 || error.reason === "closed") {
        await pause(IDLE_MS);
      } else {
        tally.operations++;
      }
      tally[isRefused ? "refused" : "unknown"]++;
      return isRefused ? "refused" : "unknown";
    }
  }

  async #backendClient() {
    const connect = () =>
      this.serverFor(0)
        .backend()
        .catch(() => undefined);
    const attempt = (this.#backend ??= connect());
    const client = await attempt;
    if (client?.isOpen) {
      return client;
    }
    if (this.#backend === attempt) {
      this.#backend = undefined;
    }
    throw Object.assign(new Error("the backend is not connected"), { reason: "closed" });
  }

  async #change(method, member, other) {
    if (this.ledger.isResting(member.id, other.id)) {
      return "resting";
    }
    this.ledger.begin(method, member.id, other.id);
    const outcome = await this.#call(member.client, method, { user: other.id }, [member, other]);
    this.ledger.end(method, member.id, other.id, outcome);
    return outcome;
  }

  async #watch(member, other) {
    const { client, watched } = member;
    member.watched = [other.id];
    if (watched) {
      await this.#call(client, "unwatch", { users: watched }, [member]);
    }
    return this.#call(client, "watch", { users: member.watched }, [member]);
  }

  async #notify(member) {
    const marker = ++this.#serial;
    const outcome = await this.#call(null, "notify", { users: [member.id], data: { marker } });
    if (outcome.sent === 1 && !this.ledger.isRisky) {
      member.owed.add(marker);
    }
  }

  // Users of the app's own login bring their ids, so the counter under test here is the library's.
  async #takeId() {
    const { id } = await this.#call(null, "put_topic", { name: `Topic ${++this.#serial}` });
    if (this.#ids.has(id)) {
      this.ledger.problems.push(`the id ${id} was handed out twice`);
    }
    if (id) {
      this.tally.ids = this.#ids.add(id).size;
    }
  }

  async #delete(member) {
    member.isEstablished = false;
    this.ledger.doubtAccount(member.id);
    const outcome = await this.#call(member.client, "delete_account", {}, [member]);
    if (typeof outcome === "object" && !this.ledger.isRisky) {
      this.deleted.add(member.id);
      this.tally.deletions++;
    }
    member.leave();
    this.members[this.members.indexOf(member)] = this.#newMember();
  }
}
