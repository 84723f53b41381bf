// Seeded randomness, so that a failing run can be repeated.
import { createHash } from "node:crypto";

export class Random {
  #draws = 0;

  constructor(seed) {
    this.seed = seed;
  }

  /** An integer from 0 up to, but without, `bound`. */
  below(bound) {
    const digest = createHash("sha256").update(`${this.seed}/${this.#draws++}`).digest();
    return digest.readUIntBE(0, 6) % bound;
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  /** A key of `weights`, as often as its value says. */
  weighted(weights) {
    return this.pick(Object.entries(weights).flatMap(([key, weight]) => Array(weight).fill(key)));
  }
}
