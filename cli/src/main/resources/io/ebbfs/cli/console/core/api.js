// The requests that the console makes. Nodes are named by id, as a name can pass to a new node.

import { query } from "./route.js";
import { call } from "./session.js";

/** @import * as A from "./answers.js" */

/** For requests that look at every block of some nodes. */
const PATIENT_SECONDS = 120;

export const EVENTS_PER_PAGE = 100;

/** @returns {Promise<A.Report>} */
export const report = () => call("GET", "/nodes");

/** @returns {Promise<A.Namenodes>} */
export const namenodes = () => call("GET", "/namenodes");

/** @returns {Promise<{pools: A.Pool[]}>} */
export const pools = () => call("GET", "/pools");

/** @returns {Promise<A.Drains>} */
export const drains = () => call("GET", "/drains");

/** @type {(body: A.DrainRequest) => Promise<A.Forecast>} */
export const plan = (body) => call("POST", "/drains/plan", { body, seconds: PATIENT_SECONDS });

/** @type {(body: A.DrainRequest) => Promise<A.Outcome>} */
export const start = (body) => call("POST", "/drains", { body, seconds: PATIENT_SECONDS });

/** @type {(action: "pause" | "resume" | "cancel", targets: string[]) => Promise<A.Outcome>} */
export const control = (action, targets) =>
  call("POST", `/drains/${action}`, { body: { targets } });

/**
 * Without targets, it is the limit of all planned moves together.
 * @type {(limit: string, targets?: string[]) => Promise<A.Outcome>}
 */
export const setLimit = (limit, targets) =>
  call("PUT", "/drains/limit", { body: { limit, targets } });

/** @type {(subject: string) => Promise<A.Explanation>} */
export const explain = (subject) =>
  call("GET", `/drains/explain${query({ subject })}`, { seconds: PATIENT_SECONDS });

/** @type {(targets: string[]) => Promise<A.Verdict>} */
export const safeToRemove = (targets) =>
  call("POST", "/nodes/safe-to-remove", { body: { targets }, seconds: PATIENT_SECONDS });

/** @type {(targets: string[]) => Promise<A.Outcome>} */
export const remove = (targets) =>
  call("POST", "/nodes/remove", { body: { targets }, seconds: PATIENT_SECONDS });

/** @type {(policy: A.AffectedPolicy) => Promise<A.Outcome>} */
export const makeWeighted = ({ path, pools }) =>
  call("PUT", `/policy${query({ path })}`, { body: { pools, strict: false } });

/** @type {(before: string | null) => Promise<{events: A.AdminEvent[]}>} */
export const events = (before) =>
  call("GET", `/events${query({ before, limit: `${EVENTS_PER_PAGE}` })}`);

/** @type {(path: string, after: string | null) => Promise<A.Listing>} */
export const list = (path, after) => call("GET", `/files${query({ path, after })}`);

/** @type {(path: string, offset: string | null) => Promise<A.Blocks>} */
export const blocks = (path, offset) => call("GET", `/files/blocks${query({ path, offset })}`);
