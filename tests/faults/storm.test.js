import { FAULTS } from "./storm/faults.js";
import { describeStorm } from "./storm/short-run.js";

describeStorm("single", Object.keys(FAULTS.single));
describeStorm("sentinel", ["crashPrimary", "strandPrimary"]);
