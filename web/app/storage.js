// What the browser remembers between visits.

const TOKEN = "fanwire.token";
const THEME = "fanwire.theme";

/** A token from a link is for its own tab: it must not replace whoever signed in here. */
export const keepLinkToken = (/** @type {string} */ token) => sessionStorage.setItem(TOKEN, token);
export const keepToken = (/** @type {string} */ token) => localStorage.setItem(TOKEN, token);
export const readToken = () => sessionStorage.getItem(TOKEN) ?? localStorage.getItem(TOKEN);

/** @param {string} token */
export function forgetToken(token) {
  for (const storage of [sessionStorage, localStorage]) {
    if (storage.getItem(TOKEN) === token) {
      storage.removeItem(TOKEN);
    }
  }
}

/** @typedef {"system" | "light" | "dark"} Theme */

export const readTheme = () => /** @type {Theme} */ (localStorage.getItem(THEME) ?? "system");
export const keepTheme = (/** @type {Theme} */ theme) => localStorage.setItem(THEME, theme);

/** The accounts beside a user's own on the dashboard. @param {string} id @returns {string[]} */
export const readCompared = (id) =>
  localStorage.getItem(`fanwire.compared.${id}`)?.split(" ").filter(Boolean) ?? [];

/** @param {string} id @param {string[]} others */
export const keepCompared = (id, others) =>
  localStorage.setItem(`fanwire.compared.${id}`, others.join(" "));
