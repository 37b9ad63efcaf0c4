// What every page knows of the cluster, kept fresh for as long as someone is signed in.

import * as api from "./api.js";
import { Feed } from "./feed.js";
import { sum } from "./format.js";
import { redraw } from "./screen.js";
import { isMoving } from "./states.js";

/** A namenode that hangs gives no error, so this much silence counts as one. */
const SILENCE_MILLIS = 4000;
export const CHART_MILLIS = 5 * 60_000;

/**
 * Of all drains together, since the page was loaded and for CHART_MILLIS at most.
 * @type {{at: number, bytesPerSecond: number}[]}
 */
export const throughput = [];

export const report = new Feed(api.report, 2000);
export const namenodes = new Feed(api.namenodes, 2000);
export const drains = new Feed(async () => {
  const silence = setTimeout(redraw, SILENCE_MILLIS + 50);
  const answer = await api.drains().finally(() => clearTimeout(silence));
  record(sum(answer.drains.filter(isMoving), (drain) => drain.bytesPerSecond));
  return answer;
}, 1000);

export const clusterFeeds = [report, namenodes, drains];

/** @param {number} bytesPerSecond */
function record(bytesPerSecond) {
  const at = Date.now();
  throughput.push({ at, bytesPerSecond });
  const firstKept = throughput.findIndex((sample) => sample.at >= at - CHART_MILLIS);
  throughput.splice(0, firstKept);
}

/** Why what is shown may be out of date, and since when. Null while it is live. */
export function loss() {
  const silent = drains.askedAt > 0 && Date.now() - drains.askedAt >= SILENCE_MILLIS;
  const error = drains.error ?? report.error;
  if (!silent && !error) {
    return null;
  }
  const roles = namenodes.error ? undefined : namenodes.value?.namenodes;
  return {
    noActive: roles?.every((namenode) => namenode.state !== "active") ?? false,
    reason: error?.message ?? `The namenode at ${location.host} does not answer.`,
    since: Math.min(drains.answeredAt, report.answeredAt),
  };
}

/** Shows the effect of a change without waiting for the next round. */
export async function refreshCluster() {
  await Promise.all([drains.refresh(), report.refresh()]);
}
