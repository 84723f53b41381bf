// One store of `bench/wide`: a Redis without persistence, and the timed commands that fill and read it.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { BINARY, Child, temporaryFolder, withDeadline } from "../../tests/support/harness.js";
import { startRedis } from "../../tests/support/redis.js";
import { ROWS, STAR, writeRows } from "./wide-data.js";

export const LONG_JOB_MS = 3_600_000;
/** Redis logs only calls that take longer than this. */
export const SLOWLOG_US = 250;
const SOURCE_FOLLOWS = 10;

export class TimedStore {
  /** By title: `{ elapsedUs, longestUs }`. */
  jobs = {};
  /** By kind of row. */
  rows = {};
  bytesForEach = {};

  static async start() {
    const args = ["--slowlog-log-slower-than", SLOWLOG_US, "--slowlog-max-len", 20_000];
    return Object.assign(new TimedStore(), { redis: await startRedis({ args }) });
  }

  /** Runs `work`, and returns the longest Redis call meanwhile, or 0 if all were short. */
  async longestCallDuring(work) {
    const { command } = this.redis;
    let longestUs = 0;
    // Emptied often, so that the log does not wrap.
    const collect = async () => {
      const [entries] = await Promise.all([
        command("SLOWLOG", "GET", -1),
        command("SLOWLOG", "RESET"),
      ]);
      const theirs = entries.filter(([, , , [name]]) => name.toUpperCase() !== "SLOWLOG");
      longestUs = Math.max(longestUs, ...theirs.map(([, , us]) => us));
    };
    await command("SLOWLOG", "RESET");
    const timer = setInterval(collect, 500);
    await work().finally(() => clearInterval(timer));
    await collect();
    return longestUs;
  }

  async timeJob(title, work) {
    console.error(title);
    const start = performance.now();
    const longestUs = await this.longestCallDuring(work);
    this.jobs[title] = { elapsedUs: (performance.now() - start) * 1000, longestUs };
  }

  /** Runs a fanwire command, and drops its output, which may be larger than a string can be. */
  timeCommand(words, ...operands) {
    const args = [...words, ...operands, "--redis", this.redis.url];
    return this.timeJob(`\`${words.join(" ")}\``, async () => {
      const child = new Child("sh", ["-c", 'exec "$0" "$@" >/dev/null', BINARY, ...args]);
      const { code } = await withDeadline(child.ended, args.join(" "), LONG_JOB_MS);
      if (code !== 0) {
        throw new Error(`fanwire ${args.join(" ")} failed:\n${child.stderr}`);
      }
    });
  }

  async fill(users) {
    for (const [kind, makeRows] of Object.entries(ROWS)) {
      const file = join(temporaryFolder(), `${kind}.csv`);
      this.rows[kind] = await writeRows(file, makeRows(users));
      const before = Number(await this.redis.info("used_memory"));
      await this.timeCommand(["import", kind], file);
      const after = Number(await this.redis.info("used_memory"));
      this.bytesForEach[kind] = (after - before) / this.rows[kind];
      rmSync(file);
    }
  }

  /** A hundredth of the users each follow ten more, as another Redis has it. */
  async importFromRedis(users) {
    const source = await startRedis();
    for (let id = 3; id < 3 + users / 100; id++) {
      const targets = Array.from({ length: SOURCE_FOLLOWS }, (_, index) => [
        1.7e9,
        id + 50 + index,
      ]);
      await source.command("ZADD", `app:${id}:follow`, ...targets.flat());
    }
    await this.timeCommand(["import", "redis"], source.url, "--follow-key", "app:{id}:follow");
    await source.stop();
  }

  async readOut() {
    for (const kind of Object.keys(ROWS)) {
      await this.timeCommand(["export", kind]);
    }
    await this.timeCommand(["export", "user"], STAR);
    await this.timeCommand(["check"]);
  }
}
