// A driver's command line.
import { parseArgs } from "node:util";

function fail(message) {
  console.error(`${message}\nSee --help.`);
  process.exit(2);
}

function helpText(summary, table) {
  const lines = Object.entries(table).map(([name, { help, value }]) => {
    const fallback = value ? ` (default: ${value})` : "";
    return `  --${name.padEnd(12)} ${help}${fallback}`;
  });
  return [summary, "", ...lines].join("\n");
}

function convert(name, text, { value, choices }) {
  if (typeof value === "number") {
    return Number(text) > 0 ? Number(text) : fail(`--${name} takes a positive number`);
  }
  const words = Array.isArray(value) ? text.split(",") : [text];
  if (choices && !words.every((word) => choices.includes(word))) {
    fail(`--${name} takes ${choices.join(", ")}`);
  }
  return Array.isArray(value) ? words : text;
}

/**
 * @param {string} summary
 * @param {Record<string, {help: string, value: any, choices?: string[]}>} table a flag has the type
 *   of its default `value`
 */
export function readFlags(summary, table) {
  const options = { help: { type: "boolean" } };
  for (const [name, { value }] of Object.entries(table)) {
    options[name] = { type: typeof value === "boolean" ? "boolean" : "string" };
  }
  let given;
  try {
    given = parseArgs({ options }).values;
  } catch (error) {
    fail(error.message);
  }
  if (given.help) {
    console.log(helpText(summary, table));
    process.exit(0);
  }
  const read = ([name, flag]) => [
    name,
    name in given ? convert(name, given[name], flag) : flag.value,
  ];
  return Object.fromEntries(Object.entries(table).map(read));
}
