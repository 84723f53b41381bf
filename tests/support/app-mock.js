// Stands in for an app's backend or identity provider, on loopback.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export const SIGNING_SECRET = `whsec_${Buffer.from("a signing secret for tests 0123").toString("base64")}`;

/** Resolves with its address, and a function that stops it. */
export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => {
    server.close();
    server.closeAllConnections();
  };
  return { url: `http://127.0.0.1:${server.address().port}`, stop };
}

/** `answer({ body, headers })` gives the JSON to send. If it throws, the status is 500. */
export function startMock(answer) {
  return listen(
    createServer(async (request, response) => {
      try {
        const call = { body: await text(request), headers: request.headers };
        response.end(JSON.stringify(await answer(call)));
      } catch {
        response.writeHead(500).end();
      }
    }),
  );
}
