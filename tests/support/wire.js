// For tests of the transport: sockets that send exact bytes, and a look at the server's processes.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import net from "node:net";
import { join } from "node:path";
import tls from "node:tls";
import { promisify } from "node:util";
import { ROOT } from "./binary.js";
import { temporaryFolder } from "./processes.js";
import { waitFor, withDeadline } from "./wait.js";

/** Runs a program to its end. Resolves with `{ stdout, stderr }`, or rejects if it failed. */
export const runProgram = (program, args, options) =>
  promisify(execFile)(program, args, { timeout: 30_000, ...options });

class Wire {
  /** All that has arrived, one character for each byte. */
  received = "";
  isClosed = false;

  constructor(socket) {
    this.socket = socket.setNoDelay().setEncoding("latin1").unref();
    socket.on("data", (text) => (this.received += text));
    socket.on("close", () => (this.isClosed = true));
    socket.on("error", () => {});
  }

  /** The status of each HTTP answer so far. */
  get statuses() {
    return [...this.received.matchAll(/HTTP\/1\.[01] (\d{3}) /g)].map(([, status]) => +status);
  }

  /** Each call makes its own packet, and its own TLS record. */
  write(bytes) {
    return new Promise((resolve) => this.socket.write(bytes, "latin1", resolve));
  }

  until(check) {
    const what = () => `${check}, having got ${JSON.stringify(this.received.slice(-400))}`;
    return waitFor(() => check(this), { what, interval: 2 });
  }

  closed() {
    return this.until((wire) => wire.isClosed);
  }
}

/** Connects to `url`, with TLS if it is https. `options` go to Node's `connect`. */
export async function openWire(url, options = {}) {
  const { protocol, hostname: host, port } = new URL(url);
  const [transport, event] = protocol === "https:" ? [tls, "secureConnect"] : [net, "connect"];
  const wire = new Wire(transport.connect({ host, port, rejectUnauthorized: false, ...options }));
  await withDeadline(once(wire.socket, event), `a connection to ${url}`);
  return wire;
}

/** The text of a request. It states the body's length unless `body` is undefined. */
export function requestText(verb, path, headers = {}, body = undefined) {
  const all = { host: "fanwire.test", "content-length": body?.length, ...headers };
  const lines = Object.entries(all).filter(([, value]) => value !== undefined);
  const head = lines.map(([name, value]) => `${name}: ${value}\r\n`).join("");
  return `${verb} ${path} HTTP/1.1\r\n${head}\r\n${body ?? ""}`;
}

export const UPGRADE_HEADERS = {
  connection: "Upgrade",
  upgrade: "websocket",
  "sec-websocket-version": 13,
  "sec-websocket-key": Buffer.alloc(16).toString("base64"),
};

export function workerPids(server) {
  const children = readFileSync(`/proc/${server.pid}/task/${server.pid}/children`, "utf8");
  return children.trim().split(" ").map(Number);
}

/** Milliseconds of CPU that the first worker uses in the next `duration` ms. */
export async function busyTime(server, duration) {
  const [pid] = workerPids(server);
  const used = () => {
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
    return (Number(fields[11]) + Number(fields[12])) * 10;
  };
  const before = used();
  await new Promise((resolve) => setTimeout(resolve, duration));
  return used() - before;
}

/** Paths to a new server certificate, its key, and the local authority that signed it. */
export async function makeCertificate(folder = temporaryFolder()) {
  await runProgram(join(ROOT, "certs/make-local-ca"), [folder]);
  const [ca, cert, key] = ["ca", "server", "server-key"].map((name) => join(folder, `${name}.pem`));
  return { folder, ca, cert, key, flags: ["--tls-cert", cert, "--tls-key", key] };
}
