// Short ways to change and read the graph from a test.
import assert from "node:assert/strict";

export const follow = (fan, target) => fan.call("follow", { user: target.id });
export const unfollow = (fan, target) => fan.call("unfollow", { user: target.id });
export const setPrivate = (client, value = true) =>
  client.call("update_profile", { private: value });

export async function befriend(one, other) {
  await follow(one, other);
  await follow(other, one);
}

/** The answer to `follow` or `unfollow`, with false for what is not given. */
export function followResult(fields = {}) {
  return { changed: false, is_following: false, is_mutual: false, is_requested: false, ...fields };
}

export const idsOf = (items) => items.map((item) => item.user.id);

/** Every item of a list, page by page. */
export async function readList(client, method, params = {}) {
  const items = [];
  let cursor;
  do {
    const page = await client.call(method, { limit: 200, ...params, cursor });
    items.push(...page.items);
    cursor = page.next;
  } while (cursor !== null);
  return items;
}

export async function listIds(client, method, params) {
  return idsOf(await readList(client, method, params));
}

/** [fans, following, mutuals] */
export async function countsOf(client, id = client.id) {
  const { items } = await client.call("counts", { users: [id] });
  return [items[0].fans, items[0].following, items[0].mutuals];
}

export async function relationTo(client, other) {
  return (await client.call("relation", { users: [other.id] })).items[0];
}

/** The inbox as "TYPE ID", oldest first, without notices. */
export async function inboxLines(client) {
  const items = await readList(client, "inbox", { order: "oldest" });
  return items.filter((item) => item.user).map((item) => `${item.type} ${item.user.id}`);
}

export function assertRising(numbers) {
  const fault = numbers.findIndex((number, index) => index > 0 && number <= numbers[index - 1]);
  assert.equal(fault, -1, `${numbers[fault]} came after ${numbers[fault - 1]}`);
}
