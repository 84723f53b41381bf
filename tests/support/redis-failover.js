// Failovers and reshards on the deployments of redis.js, each at the moment that a test chooses.
import { waitForReplication, waitForSentinel } from "./redis.js";
import { waitFor } from "./wait.js";

const HOST = "127.0.0.1";
const NEVER_MS = 600_000;

const onEach = (nodes, ...words) => Promise.all(nodes.map((node) => node.command(...words)));
const isPrimary = async (node) => (await node.info("role")) === "master";

export async function primariesOf(deployment) {
  const nodes = deployment.nodes ?? [deployment];
  const verdicts = await Promise.all(nodes.map(isPrimary));
  return nodes.filter((_, index) => verdicts[index]);
}

async function replicaOf(deployment, primary) {
  const ports = await Promise.all(deployment.nodes.map((node) => node.info("master_port")));
  return deployment.nodes[ports.indexOf(String(primary.port))];
}

/** The Cluster node that serves a key. */
export async function ownerOf(cluster, key) {
  const slot = await cluster.command("CLUSTER", "KEYSLOT", key);
  const ranges = await cluster.command("CLUSTER", "SLOTS");
  const [, , [, , id]] = ranges.find(([first, last]) => first <= slot && slot <= last);
  return cluster.nodes.find((node) => node.id === id);
}

/** With this off, a primary may be frozen or restarted and stay the primary. */
export function allowFailover(deployment, isAllowed) {
  if (deployment.sentinel) {
    const setting = ["down-after-milliseconds", isAllowed ? 500 : NEVER_MS];
    return deployment.sentinel.command("SENTINEL", "SET", "main", ...setting);
  }
  const setting = ["cluster-replica-no-failover", isAllowed ? "no" : "yes"];
  return onEach(deployment.nodes, "CONFIG", "SET", ...setting);
}

/** Until the Cluster's nodes agree and suspect nobody. */
async function waitForAgreement({ nodes }) {
  const agree = async () => {
    const maps = (await onEach(nodes, "CLUSTER", "SLOTS")).map(String);
    const states = await onEach(nodes, "CLUSTER", "INFO");
    const views = await onEach(nodes, "CLUSTER", "NODES");
    return (
      maps.every((map) => map === maps[0]) &&
      states.every((state) => state.includes("cluster_state:ok")) &&
      !views.some((view) => /\bfail\b/.test(view))
    );
  };
  await waitFor(agree, { what: "the Cluster to agree", interval: 100 });
}

/** Until every replica is in step and every node's files are whole, so that any may fail next. */
export async function waitForHealth(deployment) {
  if (deployment.nodes?.[0].busPort) {
    await waitForAgreement(deployment);
  }
  for (const node of deployment.nodes ?? []) {
    if (!(await isPrimary(node))) {
      await waitForReplication(node);
    }
    const isRewriting = async () =>
      /aof_rewrite_(in_progress|scheduled):1/.test(await node.command("INFO", "persistence"));
    await waitFor(async () => !(await isRewriting()), "Redis to write its files");
  }
  if (deployment.sentinel) {
    await waitForSentinel(deployment.sentinel);
  }
}

/**
 * Lets the replica catch up, then cuts it off. What the primary acknowledged before this call
 * survives a failover, and what it acknowledges after this call has returned does not.
 */
export async function stopReplication(deployment, primary) {
  const replica = await replicaOf(deployment, primary);
  const offset = Number(await primary.info("master_repl_offset"));
  const hasCaughtUp = async () => Number(await replica.info("slave_repl_offset")) >= offset;
  await waitFor(hasCaughtUp, "the replica to catch up");
  await primary.command("ACL", "SETUSER", "default", "-psync", "-sync");
  await primary.command("CLIENT", "KILL", "TYPE", "replica");
}

/** Kills or freezes a primary until its replica has taken over, then brings it back as a replica. */
export async function failOver(deployment, primary, { byFreezing = false } = {}) {
  const replica = await replicaOf(deployment, primary);
  await allowFailover(deployment, true);
  await (byFreezing ? primary.freeze() : primary.kill());
  await waitFor(() => isPrimary(replica), "the replica to take over");
  if (deployment.sentinel) {
    await waitFor(async () => (await deployment.primary()) === replica, "Sentinel to say so");
  }
  await (byFreezing ? primary.thaw() : primary.start());
  await allowFailover(deployment, false);
  await primary.command("ACL", "SETUSER", "default", "+@all");
  // Sentinel would do this too, but only after several seconds.
  if (deployment.sentinel) {
    await primary.command("REPLICAOF", HOST, replica.port);
  }
  await waitFor(async () => !(await isPrimary(primary)), "the old primary to step down");
  await waitForHealth(deployment);
}

/** A planned Cluster failover, which loses nothing. */
export async function handOver(cluster, primary) {
  await (await replicaOf(cluster, primary)).command("CLUSTER", "FAILOVER");
  await waitFor(async () => !(await isPrimary(primary)), "the old primary to step down");
  await waitForHealth(cluster);
}

/** Moves the slot of `key` to another primary, a few keys at a time. */
export async function moveSlot(cluster, key) {
  const slot = await cluster.command("CLUSTER", "KEYSLOT", key);
  const source = await ownerOf(cluster, key);
  const [target, ...rest] = (await primariesOf(cluster)).filter((node) => node !== source);
  await target.command("CLUSTER", "SETSLOT", slot, "IMPORTING", source.id);
  await source.command("CLUSTER", "SETSLOT", slot, "MIGRATING", target.id);
  for (;;) {
    const keys = await source.command("CLUSTER", "GETKEYSINSLOT", slot, 3);
    if (keys.length === 0) {
      break;
    }
    await source.command("MIGRATE", HOST, target.port, "", 0, 5000, "KEYS", ...keys);
  }
  for (const node of [target, source, ...rest]) {
    await node.command("CLUSTER", "SETSLOT", slot, "NODE", target.id);
  }
  await waitForAgreement(cluster);
}
