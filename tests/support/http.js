// One HTTP or HTTPS request, to a server whose certificate may be self-signed.
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import { withDeadline } from "./wait.js";

async function readResponse(request) {
  const [response] = await once(request, "response");
  return { status: response.statusCode, headers: response.headers, text: await text(response) };
}

/** Resolves with `{ status, headers, text }`. Other options go to Node's `request`. */
export function httpRequest(url, { body, ...options } = {}) {
  const transport = String(url).startsWith("https:") ? https : http;
  const request = transport.request(url, { rejectUnauthorized: false, agent: false, ...options });
  const response = withDeadline(readResponse(request), `an answer from ${url}`);
  request.end(body);
  return response.finally(() => request.destroy());
}
