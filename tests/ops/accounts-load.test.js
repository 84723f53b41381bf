import assert from "node:assert/strict";
import { it } from "node:test";
import { PASSWORD, startServer } from "../support/harness.js";
import { times } from "../support/scene.js";

it("sheds a flood of logins with 503, and answers other calls meanwhile", async (t) => {
  const server = await startServer({ login: "password" });
  // Stopping would first work through the queue.
  t.after(() => server.kill());
  const ada = await server.signIn("ada");
  const clients = await Promise.all(times(700, () => server.connect()));
  let waiting = clients.length;
  const refusals = clients.map(async (client) => {
    const login = client.call("login", { username: "ada", password: PASSWORD });
    const error = await login.catch((failure) => failure);
    waiting--;
    assert.equal(error.reason, "overloaded");
    return error;
  });
  const { code, data } = await Promise.any(refusals);
  assert.ok(code === 503 && data.retry_ms > 0);
  await ada.call("user");
  assert.ok(waiting > 100);
});
