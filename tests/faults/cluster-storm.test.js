import { FAULTS } from "./storm/faults.js";
import { describeStorm } from "./storm/short-run.js";

describeStorm("cluster", Object.keys(FAULTS.cluster));
