// Loads <fan-count>. This file has no `import` statement and no `import.meta`, so that it runs from
// a classic script tag as well as from a module tag.
if (document.currentScript instanceof HTMLScriptElement) {
  // A classic script from another origin cannot import by a relative path.
  import(new URL("embed/fan-count-element.js", document.currentScript.src).href);
} else {
  import("./embed/fan-count-element.js");
}
