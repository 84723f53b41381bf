// What `bench/run` measures. Workloads with the same `session` leave nothing in the store that
// bears on each other, so they share one start of the server and one round of connects.
import { duration, round } from "./figures.js";
import { costOf } from "./generator.js";

const PAGE_FANS = 100;
const FIRST_FOLLOW_MS = 1_700_000_000_000;

/** The fans that the generator's step "page" expects. */
function pageFollows(users, fans) {
  return Array.from({ length: users * fans }, (_, row) => {
    const [index, place] = [row % users, 1 + Math.floor(row / users)];
    return [1 + ((index + place) % users), 1 + index, FIRST_FOLLOW_MS + row];
  });
}

/** By name, for a number of users: the generator's `flags`, and what the server needs. */
export const SESSIONS = {
  follow: (users) => ({ flags: { users } }),
  page(size) {
    const users = Math.ceil(size / 2);
    const fans = Math.min(PAGE_FANS, users - 1);
    return { flags: { users, fans }, follows: pageFollows(users, fans) };
  },
  dashboards: (users) => ({ flags: { users: users + 1, rate: 200 } }),
  announce: (users) => ({ flags: { users: users + 1 }, announces: true }),
  paced: (users) => ({ flags: { users, rate: 3000 } }),
  idle: (users) => ({ flags: { users } }),
  plain: (users) => ({ flags: { users }, tls: false, isOursOnly: true }),
};

const CPU = { measure: costOf, format: duration };
const MEMORY = {
  steps: ["idle"],
  measure: (idle, connect) => (idle.end_kib - connect.start_kib) / connect.operations,
  format: (kib) => `${round(kib)} KiB`,
};

/** `measure` takes the figures of the last of `steps`, and of "connect". Less is better. */
export const WORKLOADS = {
  follow: { title: "A follow with its alert", session: "follow", steps: ["follow"], ...CPU },
  page: { title: "A page of 50 fans", session: "page", steps: ["page"], ...CPU },
  dashboards: {
    title: "A follow shown on every dashboard",
    session: "dashboards",
    steps: ["watch", "dashboards"],
    ...CPU,
  },
  announce: {
    title: "An announcement, for each delivery",
    session: "announce",
    steps: ["subscribe", "announce"],
    ...CPU,
  },
  burst: {
    title: "Announcements 20 at a time, for each delivery",
    session: "announce",
    steps: ["subscribe", "burst"],
    ...CPU,
  },
  latency: {
    title: "Follow to alert at 3,000 a second, p99",
    session: "paced",
    steps: ["paced"],
    measure: (step) => step.age_p99_us,
    format: duration,
  },
  memory: { title: "Memory for an idle connection", session: "idle", ...MEMORY },
  "memory-no-tls": {
    title: "Memory for an idle connection, with `--no-tls`",
    session: "plain",
    ...MEMORY,
  },
};
