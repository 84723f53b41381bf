// A run is a series of rounds: load, a fault under that load, recovery, and an audit.
import assert from "node:assert/strict";
import { waitFor } from "../../support/harness.js";
import { Random } from "../../support/random.js";
import { audit } from "./audit.js";
import { Crowd } from "./crowd.js";
import { BRING_NEW_PRIMARY, FAULTS } from "./faults.js";
import { Stage } from "./stage.js";

export class Storm {
  static async start(topology, { seed, users }) {
    const storm = new Storm();
    storm.topology = topology;
    storm.random = new Random(`${seed}/${topology}`);
    storm.stage = await Stage.start(topology);
    storm.crowd = new Crowd(storm.stage, { seed, size: users });
    // The library cannot know of lost ids before it has written its counter once.
    await storm.stage.servers[0].api("put_topic", { name: "The first" });
    await audit(storm.crowd, storm.stage.store);
    return storm;
  }

  get tally() {
    return { ...this.crowd.ledger.tally, ...this.crowd.tally };
  }

  /** At least `operations` more. The fault, if one is named, strikes half-way through them. */
  async round(fault, operations) {
    const { crowd, stage } = this;
    const first = this.tally.operations;
    const reach = (count) =>
      waitFor(() => this.tally.operations >= first + count || crowd.ledger.problems.length > 0, {
        what: "the crowd to get its work done",
        timeout: 30_000 + operations * 10,
      });
    crowd.start(first + operations);
    try {
      await reach(operations / 2);
      await FAULTS[this.topology][fault]?.(this);
      await stage.waitUntilReady();
      await reach(operations);
    } finally {
      await crowd.stop();
    }
    await audit(crowd, stage.store);
    // No inbox overflows in a round, so only a new primary is a cause for a gap.
    this.hasNewPrimary ||= BRING_NEW_PRIMARY.has(fault);
    assert.ok(this.hasNewPrimary || this.tally.gaps === 0, "a client got a needless gap");
    crowd.ledger.isRisky = false;
    crowd.maySocketsClose = false;
  }

  /** The end of what the servers logged, for a failure's report. */
  logs() {
    return this.stage.servers.map((server) => server.log().slice(-2000)).join("\n");
  }

  stop() {
    this.crowd.members.forEach((member) => member.leave());
    return this.stage.stop();
  }
}
