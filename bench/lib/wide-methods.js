// Times the cases of wide-calls.js on a server, one call at a time.
import { Agent } from "node:https";
import { PASSWORD, httpRequest } from "../../tests/support/harness.js";
import { median } from "./figures.js";
import { makeCases } from "./wide-calls.js";
import { READER, STAR } from "./wide-data.js";

const SOCKET_ONLY = ["auth", "watch", "unwatch"];
const SLOW_TURNS = 3;

const titleOf = ({ method, note }) => `\`${method}\`${note ? `, ${note}` : ""}`;

export async function signInCallers(server) {
  const backend = await server.backend();
  async function logIn(user) {
    await backend.call("put_user", { user, password: PASSWORD });
    const client = await server.connect();
    const { token } = await client.call("login", { username: `user${user}`, password: PASSWORD });
    return Object.assign(client, { token });
  }
  return { backend, reader: await logIn(READER), star: await logIn(STAR) };
}

/** Each transport readies a caller, outside the time taken, and gives the function that calls. */
const TRANSPORTS = {
  socket: (server, callers) => async (name) => {
    const client = callers[name] ?? (await server.connect());
    return async (method, params) => {
      const result = await client.call(method, params);
      if (!callers[name]) {
        client.close();
      }
      return result;
    };
  },
  http(server, callers) {
    const agent = new Agent({ keepAlive: true });
    return (name) => async (method, params) => {
      const { status, text } = await httpRequest(`${server.url}/api/${method}`, {
        agent,
        method: "POST",
        headers: callers[name] ? { authorization: `Bearer ${callers[name].token}` } : {},
        body: JSON.stringify(params),
      });
      if (status !== 200) {
        throw new Error(`${method} answered ${status}: ${text}`);
      }
      return JSON.parse(text);
    };
  },
};

async function assertEveryMethodHasACase(server, cases) {
  const { methods } = JSON.parse((await httpRequest(`${server.url}/openrpc.json`)).text);
  const missing = methods.filter(({ name }) => !cases.some(({ method }) => method === name));
  if (missing.length > 0) {
    throw new Error(`wide-calls.js has no case for ${missing.map(({ name }) => name).join(", ")}`);
  }
}

async function timeCase({ method, caller, params, isSlow }, ready, earlier, turns) {
  const [results, durations] = [[], []];
  for (let turn = 0; turn < (isSlow ? SLOW_TURNS : turns); turn++) {
    const [call, values] = [await ready(caller), params(turn, earlier)];
    const start = performance.now();
    results.push(await call(method, values));
    durations.push((performance.now() - start) * 1000);
    if (results.at(-1).changed === false) {
      throw new Error(`${method} ${JSON.stringify(values)} changed nothing`);
    }
  }
  earlier[method] = results;
  return durations;
}

/** By title: the median over `socket` and `http`, the `slowest` answer, and Redis's `longestUs`. */
export async function timeMethods({ server, callers, store, users, turns }) {
  const timings = {};
  for (const [transport, open] of Object.entries(TRANSPORTS)) {
    const newcomer = (turn) => `new-${transport}-${turn}`;
    const cases = makeCases({ users, starToken: callers.star.token, newcomer });
    await assertEveryMethodHasACase(server, cases);
    const [ready, earlier] = [open(server, callers), {}];
    const works = ({ method }) => transport === "socket" || !SOCKET_ONLY.includes(method);
    for (const each of cases.filter(works)) {
      const timing = (timings[titleOf(each)] ??= { slowest: 0, longestUs: 0 });
      const longestUs = await store.longestCallDuring(async () => {
        const durations = await timeCase(each, ready, earlier, turns);
        timing[transport] = median(durations);
        timing.slowest = Math.max(timing.slowest, ...durations);
      });
      timing.longestUs = Math.max(timing.longestUs, longestUs);
    }
  }
  return timings;
}
