/**
 * The accounts with these ids, without those that are deleted or hidden from this caller.
 * @param {import("../fanwire.js").Client} client
 * @param {string[]} ids
 * @returns {Promise<import("../app/app.js").Account[]>}
 */
export async function loadAccounts(client, ids) {
  const load = (/** @type {string} */ user) =>
    client.call("user", { user }).catch((error) => {
      if (error.isTemporary) {
        throw error;
      }
    });
  return (await Promise.all(ids.map(load))).filter(Boolean);
}
