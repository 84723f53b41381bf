// The run that CI makes: each of the given faults once, as a test of its own.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { Storm } from "./storm.js";

const OPERATIONS_PER_ROUND = 1200;
const seed = process.env.FANWIRE_TEST_SEED ?? "short";

export function describeStorm(topology, faults) {
  describe(`random operations on two servers (${topology}, seed "${seed}")`, () => {
    let storm;
    before(async () => (storm = await Storm.start(topology, { seed, users: 40 })));
    after(() => storm.stop());

    for (const fault of faults) {
      it(`keep every guarantee through ${fault}`, async (context) => {
        const earlier = storm.tally;
        await storm.round(fault, OPERATIONS_PER_ROUND).catch((error) => {
          context.diagnostic(storm.logs());
          throw error;
        });
        assert.ok(storm.tally.events > earlier.events, "no event was seen, so none was checked");
      });
    }
  });
}
