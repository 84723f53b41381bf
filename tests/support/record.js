// Notes what the tests saw of the interface, for the check that all of it is exercised. Each
// process writes "KIND NAME" lines to a file of its own in the folder FANWIRE_TEST_RECORD.
import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";

const folder = process.env.FANWIRE_TEST_RECORD;
const seen = new Set();

/** `kind` is "method" (one that succeeded), "event", "reason", "flag" or "env". */
export function record(kind, name) {
  const line = `${kind} ${name}\n`;
  if (folder && name && !seen.has(line)) {
    seen.add(line);
    mkdirSync(folder, { recursive: true });
    appendFileSync(join(folder, `${process.pid}.log`), line);
  }
}
