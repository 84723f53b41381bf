// Apart from the other tests of `online`, as it must wait for a lease to run out.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { waitFor } from "../support/harness.js";
import { useScene } from "../support/scene.js";

describe("presence", () => {
  const scene = useScene({ servers: 2 });
  const isOnline = async ({ id }) =>
    (await scene.backend.call("online", { users: [id] })).items[0].is_online;

  it("lapses for the users of a killed server, and lasts for the others", async () => {
    const [ada, bob] = await scene.people(2);
    assert.equal(await isOnline(bob), true);
    await scene.servers[1].kill();
    await waitFor(async () => !(await isOnline(bob)), "bob to go offline");
    assert.equal(await isOnline(ada), true);
  });
});
