// Line icons on a grid of 24.

/** @param {number} x @param {number} y @param {number} r */
const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  home: "M4 11l8-7 8 7v9h-5.5v-6h-5v6H4z",
  search: `${circle(10.5, 10.5, 6.5)}M15.5 15.5L20 20`,
  inbox: "M6 17v-6a6 6 0 0 1 12 0v6M4 17h16M10 20.5h4",
  chart: "M4 4v16h16M8 15l4-5 3 3 5-7",
  book: "M12 7C10 5 7 5 3.5 5v13c3.5 0 6.5 0 8.5 2 2-2 5-2 8.5-2V5C17 5 14 5 12 7v13",
  settings: `M4 7h8m5 0h3M4 17h3m5 0h8${circle(14.5, 7, 2.5)}${circle(9.5, 17, 2.5)}`,
  people: `${circle(9, 8, 3.5)}M2.5 20a6.5 6.5 0 0 1 13 0M16 5a3.5 3.5 0 0 1 0 6m2.5 4a6 6 0 0 1 3 5`,
  lock: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
  more: `${circle(5, 12, 1)}${circle(12, 12, 1)}${circle(19, 12, 1)}`,
  close: "M6 6l12 12M18 6L6 18",
  plus: "M12 5v14M5 12h14",
  down: "M6 9.5l6 6 6-6",
  back: "M14 6l-6 6 6 6",
  check: "M5 13l4.5 4.5L19 7",
  alert: `${circle(12, 12, 9)}M12 7.5V13m0 3.5v0`,
  announce: "M4 10v4h4l9 5V5l-9 5zM8 14l1 6M20 10v4",
  link: "M9.5 14.5l5-5M11 7l1.5-1.5a4.2 4.2 0 0 1 6 6L17 13M13 17l-1.5 1.5a4.2 4.2 0 0 1-6-6L7 11",
  tag: "M10 4L8 20M16 4l-2 16M5 9h15M4 15h15",
  up: "M12 19V5M6 11l6-6 6 6",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", PATHS[name]);
  return svg;
}
