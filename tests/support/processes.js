// Child processes and temporary folders that cannot outlive the process that made them.
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";

const running = new Set();
const folders = [];

process.on("exit", () => {
  running.forEach((child) => child.killGroup());
  folders.forEach((folder) => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => process.exit(128 + constants.signals[signal]));
}

export function temporaryFolder() {
  folders.push(mkdtempSync(join(tmpdir(), "fanwire-")));
  return folders.at(-1);
}

/** A program in a process group of its own. It does not keep this process alive. */
export class Child {
  stdout = "";
  stderr = "";
  /** `{ code, signal }` once it has ended. */
  status = null;

  constructor(program, args, { env = process.env, cwd, input, orphanSignal = "KILL" } = {}) {
    // The parent-death signal covers the one case that no handler can: our own SIGKILL.
    const child = spawn("setpriv", ["--pdeathsig", orphanSignal, program, ...args], {
      env,
      cwd,
      detached: true,
    });
    this.pid = child.pid;
    running.add(this);
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => (this[name] += text));
      child[name].unref();
    }
    // A program may end without reading its input.
    child.stdin.on("error", () => {}).end(input);
    child.unref();
    child.on("exit", (code, signal) => (this.status = { code, signal }));
    /** Resolves with the status when it has ended and all its output has been read. */
    this.ended = new Promise((resolve, reject) => {
      child.on("error", reject).on("close", () => resolve(this.status));
    });
  }

  signal(name) {
    if (!this.status) {
      process.kill(this.pid, name);
    }
  }

  /** Kills it and whatever it started. */
  killGroup() {
    if (!running.delete(this)) {
      return;
    }
    try {
      process.kill(-this.pid, "SIGKILL");
    } catch (error) {
      if (error.code !== "ESRCH") {
        throw error;
      }
    }
  }
}
