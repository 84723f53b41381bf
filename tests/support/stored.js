// A store seen from outside: its raw keys, and its data through import and export.
import assert from "node:assert/strict";
import { runCommand } from "./binary.js";
import { connectRedis } from "./redis.js";

// Strings come as hex, because a history is binary.
const READ_KEY = `
local kind = redis.call("TYPE", KEYS[1]).ok
if kind == "string" then
  return {kind, {(redis.call("GET", KEYS[1]):gsub(".", function(byte)
    return string.format("%02x", byte:byte())
  end))}}
end
local read = {
  hash = {"HGETALL"}, set = {"SMEMBERS"}, list = {"LRANGE", 0, -1},
  zset = {"ZRANGE", 0, -1, "WITHSCORES"}, stream = {"XRANGE", "-", "+"},
}
return {kind, read[kind] and redis.call(read[kind][1], KEYS[1], unpack(read[kind], 2)) or {}}`;

async function keysOf(store) {
  const pattern = `${store.prefix}:*`;
  const ranges = await store.command("CLUSTER", "SLOTS").catch(() => null);
  if (!ranges) {
    return store.command("KEYS", pattern);
  }
  const keys = [];
  for (const address of new Set(ranges.map(([, , [host, port]]) => `${host}:${port}`))) {
    const node = connectRedis(`redis://${address}`);
    keys.push(...(await node.command("KEYS", pattern)));
    node.close();
  }
  return keys;
}

const pairsOf = (flat) => flat.flatMap((item, at) => (at % 2 ? [] : [[item, flat[at + 1]]]));

/** Every key without its prefix, as `{ type, value }`. `skip` is a pattern of keys to leave out. */
export async function dumpStore(store, skip = /^$/) {
  const names = (await keysOf(store)).map((key) => key.slice(store.prefix.length + 1)).sort();
  const read = async (name) => {
    const [type, flat] = await store.command("EVAL", READ_KEY, 1, `${store.prefix}:${name}`);
    const hasPairs = type === "hash" || type === "zset";
    const value = hasPairs ? Object.fromEntries(pairsOf(flat)) : flat;
    return [name, { type, value: type === "set" ? value.sort() : value }];
  };
  return Object.fromEntries(await Promise.all(names.filter((name) => !skip.test(name)).map(read)));
}

/** Imports `text` from standard input. */
export function importText(store, kind, text, ...flags) {
  return runCommand(["import", kind, "-", ...flags], { store, input: text });
}

/** The numbers of an import's summary, which must add up, after it has succeeded. */
export function summaryOf({ code, stdout, stderr }) {
  assert.equal(code, 0, stderr);
  const number = (words) => Number(new RegExp(`(\\d+) ${words}`).exec(stdout)?.[1] ?? 0);
  const [imported, updated, present, rejected] = ["imported", "updated", "already", "rejected"].map(
    number,
  );
  assert.equal(imported + updated + present + rejected, number("row"), stdout);
  const counts = { imported, updated, present, rejected, users: number("new user") };
  return Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 0));
}

/** The lines of an export below its header, sorted. */
export async function exportLines(store, kind) {
  const { code, stdout, stderr } = await runCommand(["export", kind], { store });
  assert.equal(code, 0, stderr);
  return stdout.split("\n").slice(1, -1).sort();
}

export async function assertConsistent(store) {
  const { code, stdout, stderr } = await runCommand(["check"], { store });
  assert.equal(code, 0, stdout + stderr);
}
