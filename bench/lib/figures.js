// Numbers and tables as the reports show them.
import { mkdirSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { ROOT } from "../../tests/support/harness.js";

export const OUT_FLAG = { help: "Folder for the report", value: join(ROOT, "build-bench/results") };

/** @param {number[]} numbers */
export function median(numbers) {
  const sorted = [...numbers].sort((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

/** Three significant digits. @param {number} number */
export const round = (number) => number.toLocaleString("en", { maximumSignificantDigits: 3 });

/** @param {number} us */
export function duration(us) {
  const [size, unit] = us >= 1e6 ? [1e6, "s"] : us >= 1000 ? [1000, "ms"] : [1, "µs"];
  return `${round(us / size)} ${unit}`;
}

/** @param {string[]} head @param {unknown[][]} rows */
export function table(head, rows) {
  const line = (cells) => `| ${cells.join(" | ")} |`;
  return [head, head.map(() => "---"), ...rows].map(line).join("\n");
}

export const machine = () => `${cpus().length} cores of ${cpus()[0].model}`;

/** @param {string} folder @param {string} name @param {string} text */
export function save(folder, name, text) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), `${text}\n`);
  console.error(`wrote ${join(folder, name)}`);
}

/** Prints a report and saves it. @param {string} folder @param {string} name @param {string[]} parts */
export function publish(folder, name, parts) {
  console.log(parts.join("\n\n"));
  save(folder, name, parts.join("\n\n"));
}
