// What the states of nodes and drains mean, and how they are shown. Each has a shape and a word,
// so that colour is never the only sign.

import { byName } from "./format.js";

/** @import { AdminState, Datanode, Drain, Space } from "./answers.js" */
/** @import { Icon } from "../parts/icons.js" */
/** @typedef {"good" | "busy" | "warn" | "bad" | "quiet"} Tone */
/** @typedef {{label: string, tone: Tone, icon: Icon}} State */

/** @type {Record<AdminState, State>} */
const ADMIN_STATES = {
  NORMAL: { label: "In service", tone: "good", icon: "dot" },
  READ_ONLY: { label: "Read-only", tone: "quiet", icon: "lock" },
  DECOMMISSION_INPROGRESS: { label: "Draining", tone: "busy", icon: "down" },
  DECOMMISSIONED: { label: "Decommissioned", tone: "good", icon: "check" },
  ENTERING_MAINTENANCE: { label: "Entering maintenance", tone: "busy", icon: "clock" },
  IN_MAINTENANCE: { label: "In maintenance", tone: "quiet", icon: "clock" },
  REMOVED: { label: "Removed", tone: "quiet", icon: "cross" },
};

/**
 * Whether it is expected to run. One that may be off is no cause for alarm when it is.
 * @param {Datanode} node
 */
export function isNeeded(node) {
  return node.adminState !== "DECOMMISSIONED" && node.adminState !== "IN_MAINTENANCE";
}

/**
 * @param {Datanode} node
 * @returns {State}
 */
export function nodeState(node) {
  const state = ADMIN_STATES[node.adminState];
  if (!isNeeded(node)) {
    return node.liveness === "LIVE" ? state : { ...state, label: `${state.label}, off` };
  }
  const also = node.adminState === "NORMAL" ? "" : `, ${state.label.toLowerCase()}`;
  if (node.liveness === "DEAD") {
    return { label: `Dead${also}`, tone: "bad", icon: "cross" };
  }
  if (node.liveness === "STALE") {
    return { label: `Stale${also}`, tone: "warn", icon: "alert" };
  }
  return node.failedDisks > 0
    ? { label: `Failed disk${also}`, tone: "warn", icon: "alert" }
    : state;
}

/**
 * A paused one is too.
 * @param {Drain} drain
 */
export function isInProgress(drain) {
  return drain.state === "DECOMMISSION_INPROGRESS" || drain.state === "ENTERING_MAINTENANCE";
}

/** @param {Drain} drain */
export function isMoving(drain) {
  return isInProgress(drain) && !drain.paused;
}

/** @param {Drain} drain */
export function isHeldUp(drain) {
  return isMoving(drain) && drain.blocked.length > 0;
}

/** @param {Drain} drain */
export function isDecommissioned(drain) {
  return drain.state === "DECOMMISSIONED";
}

/**
 * @param {Drain} drain
 * @returns {State}
 */
export function drainState(drain) {
  if (isInProgress(drain) && drain.paused) {
    return { label: "Paused", tone: "quiet", icon: "pause" };
  }
  return isHeldUp(drain)
    ? { label: "Held up", tone: "warn", icon: "alert" }
    : ADMIN_STATES[drain.state];
}

/**
 * A replaced node's name now means another, which must not be switched off in its stead.
 * @param {Drain} drain
 */
export function drainName(drain) {
  return drain.replaced ? `the former ${drain.node}` : drain.node;
}

/**
 * As the 90% rule measures it: other programs' files shrink a disk, and do not fill it.
 * @param {Space} space
 */
export function fill({ usedBytes, remainingBytes }) {
  return usedBytes / (usedBytes + remainingBytes) || 0;
}

/**
 * @param {Datanode[]} nodes
 * @param {"rack" | "pool"} by
 * @returns {[string, Datanode[]][]} the groups and their nodes, both in the order of their names
 */
export function grouped(nodes, by) {
  const sorted = nodes.toSorted((a, b) => byName(a.name, b.name));
  return [...Map.groupBy(sorted, (node) => node[by])].sort(([a], [b]) => byName(a, b));
}
