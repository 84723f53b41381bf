// The things that go wrong. Each is given `{ stage, crowd, random }` while the crowd is at work, and
// returns once it has put back what it broke. The pauses are how long a fault lasts.
import { setTimeout as pause } from "node:timers/promises";
import { waitFor } from "../../support/harness.js";
import {
  failOver,
  handOver,
  moveSlot,
  primariesOf,
  stopReplication,
} from "../../support/redis-failover.js";
import { WORKERS, workersOf } from "./stage.js";

// Longer than a server waits for a silent Redis.
const LONG_FREEZE_MS = 4600;

const somePrimary = async ({ stage, random }) => random.pick(await primariesOf(stage.redis));

async function killWorker({ stage, crowd, random }) {
  crowd.maySocketsClose = true;
  const server = random.pick(stage.servers);
  const victim = random.pick(workersOf(server));
  process.kill(victim, "SIGKILL");
  const isReplaced = () => workersOf(server).filter((pid) => pid !== victim).length === WORKERS;
  await waitFor(isReplaced, "a new worker");
}

async function killServer({ stage, crowd, random }) {
  crowd.maySocketsClose = true;
  const index = random.below(stage.servers.length);
  await stage.servers[index].kill();
  await stage.startServer(index);
}

async function cutLinks(scene) {
  for (const type of ["normal", "pubsub", "normal", "pubsub"]) {
    await (await somePrimary(scene)).command("CLIENT", "KILL", "TYPE", type);
    await pause(150);
  }
}

async function freezeRedis(scene) {
  const primary = await somePrimary(scene);
  primary.freeze();
  await pause(LONG_FREEZE_MS);
  primary.thaw();
}

async function restartRedis(scene) {
  const primary = await somePrimary(scene);
  await primary.kill();
  await pause(scene.random.below(500));
  await primary.start();
}

async function flushScripts(scene) {
  for (let turn = 0; turn < 3; turn++) {
    await (await somePrimary(scene)).command("SCRIPT", "FLUSH");
    await pause(100);
  }
}

async function fillRedis(scene) {
  const primary = await somePrimary(scene);
  await primary.command("CONFIG", "SET", "maxmemory", 1);
  await pause(500);
  await primary.command("CONFIG", "SET", "maxmemory", 0);
}

/** The replica is cut off first, so that the failover does lose acknowledged writes. */
async function losePrimary(scene, options) {
  const primary = await somePrimary(scene);
  scene.crowd.ledger.isRisky = true;
  await stopReplication(scene.stage.redis, primary);
  await pause(200);
  await failOver(scene.stage.redis, primary, options);
}

async function reshard({ stage, crowd, random }) {
  const tags = [
    "site",
    "library",
    ...Array.from({ length: 4 }, () => random.pick(crowd.members).id),
  ];
  for (const tag of tags) {
    await moveSlot(stage.redis, `{${tag}}`);
  }
}

const anywhere = {
  killWorker,
  killServer,
  cutLinks,
  freezeRedis,
  restartRedis,
  flushScripts,
  fillRedis,
};
const withReplicas = {
  crashPrimary: (scene) => losePrimary(scene),
  strandPrimary: (scene) => losePrimary(scene, { byFreezing: true }),
};
const onCluster = {
  reshard,
  handOver: async (scene) => handOver(scene.stage.redis, await somePrimary(scene)),
};

export const BRING_NEW_PRIMARY = new Set([
  ...Object.keys(withReplicas),
  "restartRedis",
  "handOver",
]);

export const FAULTS = {
  single: anywhere,
  sentinel: { ...withReplicas, ...anywhere },
  cluster: { ...withReplicas, ...onCluster, ...anywhere },
};
