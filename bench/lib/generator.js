// Runs the load generator (../load) against a contestant.
import { join } from "node:path";
import { Child, JWT_SECRET, ROOT, waitFor } from "../../tests/support/harness.js";

const PROGRAM = join(ROOT, "build-bench/load/fanwire-load");
const STEP_TIMEOUT_MS = 900_000;

export class Generator {
  #child;

  /**
   * @param {import("./contestants.js").Contestant} contestant
   * @param {string[]} steps what follows "connect"
   * @param {Record<string, string|number>} flags
   */
  constructor(contestant, steps, flags) {
    const all = {
      port: contestant.port,
      "server-pids": contestant.serverPids,
      "redis-pids": contestant.redisPids,
      ...flags,
    };
    const args = Object.entries(all).map(([name, value]) => `--${name}=${value}`);
    this.#child = new Child(PROGRAM, [...args, ...contestant.loadFlags, "connect", ...steps], {
      env: { JWT_SECRET },
    });
  }

  /** The figures of a step, once it has ended. @param {string} name */
  async step(name) {
    const pattern = new RegExp(`^{"step":"${name}".*}$`, "m");
    let hasEnded = false;
    this.#child.ended.then(() => (hasEnded = true));
    // Seldom, as this process shares the cores with what is measured.
    await waitFor(() => hasEnded || pattern.test(this.#child.stdout), {
      what: `the step ${name}`,
      timeout: STEP_TIMEOUT_MS,
      interval: 250,
    });
    const [line] = pattern.exec(this.#child.stdout) ?? [];
    if (!line) {
      throw new Error(`the step ${name} did not end:\n${this.#child.stderr}`);
    }
    return JSON.parse(line);
  }

  stop() {
    process.stderr.write(this.#child.stderr);
    this.#child.killGroup();
  }
}

/** CPU time of server and Redis for each operation of a step, in µs. */
export const costOf = (step) => (step.server_us + step.redis_us) / step.operations;
