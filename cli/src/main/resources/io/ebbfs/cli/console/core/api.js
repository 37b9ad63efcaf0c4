// The requests that the console makes. Nodes are named by id, as a name can pass to a new node.

import { RequestError } from "./http.js";
import { query } from "./route.js";
import { call } from "./session.js";

/** @import * as A from "./answers.js" */

export const EVENTS_PER_PAGE = 100;

/** @returns {Promise<A.Report>} */
export const report = () => call("GET", "/nodes");

/** @returns {Promise<A.Namenodes>} */
export const namenodes = () => call("GET", "/namenodes");

/** @returns {Promise<{pools: A.Pool[]}>} */
export const pools = () => call("GET", "/pools");

/** @returns {Promise<{buckets: A.Bucket[]}>} */
export const buckets = () => call("GET", "/buckets");

/** @returns {Promise<A.Mirrors>} */
export const mirrors = () => call("GET", "/mirrors");

/** @returns {Promise<A.Drains>} */
export const drains = () => call("GET", "/drains");

/** @type {(body: A.DrainRequest, signal: AbortSignal) => Promise<A.Forecast>} */
export const plan = (body, signal) => call("POST", "/drains/plan", { body, signal });

/** @type {(body: A.DrainRequest) => Promise<A.Outcome>} */
export const start = (body) => call("POST", "/drains", { body, signal: null });

/** @type {(action: "pause" | "resume" | "cancel", targets: string[]) => Promise<A.Outcome>} */
export const control = (action, targets) =>
  call("POST", `/drains/${action}`, { body: { targets } });

/**
 * Without targets, it is the limit of all planned moves together.
 * @type {(limit: string, targets?: string[]) => Promise<A.Outcome>}
 */
export const setLimit = (limit, targets) =>
  call("PUT", "/drains/limit", { body: { limit, targets } });

/** @type {(subject: string, signal: AbortSignal) => Promise<A.Explanation>} */
export const explain = (subject, signal) =>
  call("GET", `/drains/explain${query({ subject })}`, { signal });

/** @type {(targets: string[], signal: AbortSignal) => Promise<A.Verdict>} */
export const safeToRemove = (targets, signal) =>
  call("POST", "/nodes/safe-to-remove", { body: { targets }, signal });

/** @type {(targets: string[]) => Promise<A.Outcome>} */
export const remove = (targets) =>
  call("POST", "/nodes/remove", { body: { targets }, signal: null });

/**
 * It keeps the pools that the policy has now, which may not be those of an earlier forecast.
 * @param {string} path
 * @returns {Promise<A.Outcome>}
 */
export async function makeWeighted(path) {
  const address = `/policy${query({ path })}`;
  /** @type {{policy: Pick<A.AffectedPolicy, "path" | "pools"> | null}} */
  const { policy } = await call("GET", address);
  if (policy?.path !== path) {
    throw new RequestError(409, `${path} no longer has a policy of its own.`);
  }
  return call("PUT", address, { body: { pools: policy.pools, strict: false } });
}

/** @type {(before: string | null) => Promise<{events: A.AdminEvent[]}>} */
export const events = (before) =>
  call("GET", `/events${query({ before, limit: `${EVENTS_PER_PAGE}` })}`);

/** @type {(path: string, after: string | null) => Promise<A.Listing>} */
export const list = (path, after) => call("GET", `/files${query({ path, after })}`);

/** @type {(path: string, offset: string | null) => Promise<A.Blocks>} */
export const blocks = (path, offset) => call("GET", `/files/blocks${query({ path, offset })}`);
