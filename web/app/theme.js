import { keepTheme, readTheme } from "./storage.js";

/** Without an argument, applies the theme that was chosen last. */
export function applyTheme(theme = readTheme()) {
  keepTheme(theme);
  document.documentElement.dataset.theme = theme;
}
