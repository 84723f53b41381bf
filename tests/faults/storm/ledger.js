// What the answers so far say must be in the store. A fact is "follow A B" or "block A B".
//
// Where answers prove nothing, a pair is in doubt until the next audit reads it back: after a call
// whose outcome is unknown, and after a block that raced the other side's call.
const EFFECTS = {
  follow: (a, b) => [[`follow ${a} ${b}`, true]],
  unfollow: (a, b) => [[`follow ${a} ${b}`, false]],
  unblock: (a, b) => [[`block ${a} ${b}`, false]],
  block: (a, b) => [
    [`block ${a} ${b}`, true],
    [`follow ${a} ${b}`, false],
    [`follow ${b} ${a}`, false],
  ],
};

const pairOf = (a, b) => (a < b ? `${a} ${b}` : `${b} ${a}`);
const isFollowKind = (method) => method.endsWith("follow");

export class Ledger {
  /** While true, a failover may lose what is acknowledged. */
  isRisky = false;
  tally = { operations: 0, acknowledged: 0, unknown: 0, refused: 0, lostInFailovers: 0 };
  problems = [];
  #facts = new Set();
  #doubted = new Set();
  #risked = new Set();
  #resting = new Set();
  #lost = new Set();
  #inFlight = new Map();
  #random;

  constructor(random) {
    this.#random = random;
  }

  /** Another call would mend a half-done pair, so some are left to the server's own recovery. */
  isResting(a, b) {
    return this.#resting.has(pairOf(a, b));
  }

  #mark(set, pair) {
    if (!set.has(pair) && this.#random.below(2) === 0) {
      this.#resting.add(pair);
    }
    set.add(pair);
  }

  begin(method, a, b) {
    const crossing = this.#inFlight.get(`${b} ${a}`);
    if (crossing && !(isFollowKind(crossing) && isFollowKind(method))) {
      this.#doubted.add(pairOf(a, b));
    }
    this.#inFlight.set(`${a} ${b}`, method);
  }

  /** `outcome` is the result, "refused" or "unknown". */
  end(method, a, b, outcome) {
    const pair = pairOf(a, b);
    this.#inFlight.delete(`${a} ${b}`);
    if (outcome === "unknown") {
      this.#mark(this.#doubted, pair);
    } else if (outcome !== "refused") {
      const effects = EFFECTS[method](a, b);
      const [fact, isTrue] = effects[0];
      this.#compare(fact, outcome.changed ? !isTrue : isTrue, `the answer to ${method}`);
      effects.forEach((effect) => this.#set(...effect));
      if (this.isRisky) {
        this.#mark(this.#risked, pair);
      }
    }
  }

  #set(fact, isTrue) {
    this.#facts[isTrue ? "add" : "delete"](fact);
  }

  #compare(fact, isTrue, witness) {
    const [, a, b] = fact.split(" ");
    const pair = pairOf(a, b);
    if (this.#facts.has(fact) === isTrue || this.#doubted.has(pair)) {
      return;
    }
    if (this.#risked.has(pair)) {
      this.#lost.add(pair);
    } else if (!this.#doubted.has(a) && !this.#doubted.has(b)) {
      this.problems.push(`"${fact}" was acknowledged as ${!isTrue}, but ${witness} says ${isTrue}`);
    }
  }

  /** For an account that is being deleted, or whose making a failover may undo. */
  doubtAccount(id) {
    this.#doubted.add(id);
  }

  /** Compares with the facts read back from the store among `ids`, and starts afresh from those. */
  settle(found, ids) {
    for (const fact of new Set([...this.#facts, ...found])) {
      const [, a, b] = fact.split(" ");
      if (ids.has(a) && ids.has(b)) {
        this.#compare(fact, found.has(fact), "the store");
      }
    }
    this.tally.lostInFailovers += this.#lost.size;
    this.#facts = found;
    [this.#doubted, this.#risked, this.#resting, this.#lost].forEach((set) => set.clear());
  }
}
