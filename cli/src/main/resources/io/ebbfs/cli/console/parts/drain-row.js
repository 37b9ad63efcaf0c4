// One drain: how far it is, what holds it up, and what can be done with it.

import * as api from "../core/api.js";
import { h } from "../core/dom.js";
import { count, duration, number, rate, size, time } from "../core/format.js";
import { isAdmin } from "../core/session.js";
import { drainName, drainState, isDecommissioned, isInProgress, isMoving } from "../core/states.js";
import { askToCancel } from "../dialogs/cancel.js";
import { explain } from "../dialogs/explain.js";
import { askForLimit } from "../dialogs/limit.js";
import { askToRemove } from "../dialogs/remove.js";
import { announceWhenDone } from "./notice.js";
import { obstacle } from "./obstacles.js";
import { badge, button, name } from "./widgets.js";

/** @import { Drain } from "../core/answers.js" */

/** @param {Drain} drain */
export function drainRow(drain) {
  return h(
    "article.drain",
    { key: drain.id, "aria-label": drainName(drain) },
    h(
      "header",
      {},
      h("h3", {}, name(drainName(drain))),
      badge(drainState(drain)),
      h("div.tools", {}, isAdmin() && actions(drain)),
    ),
    (isInProgress(drain) || isDecommissioned(drain)) && progressBar(drain),
    h(
      "div.facts",
      {},
      facts(drain).map((fact) => fact && h("span", {}, fact)),
      h(
        "span.origin",
        {},
        `Started ${time(drain.startedAt)}`,
        drain.startedBy === "hosts-file" && " by the hosts file, and can be cancelled only there",
      ),
    ),
    drain.blocked.map(obstacle),
  );
}

/**
 * Only the proof makes it 100%.
 * @param {Drain} drain
 */
function progressBar(drain) {
  const moved = Math.max(0, 1 - drain.bytesLeft / drain.bytesTotal) || 0;
  const done = isDecommissioned(drain) ? 100 : Math.min(99, Math.floor(100 * moved));
  return h(
    "div.progress",
    { key: "progress", class: drainState(drain).tone },
    h("progress", { max: 100, value: done, "aria-label": `Progress of ${drainName(drain)}` }),
    h("span", {}, `${done}%`),
  );
}

/** @param {Drain} drain */
function facts(drain) {
  if (drain.finishedAt && isDecommissioned(drain)) {
    const seconds = (Date.parse(drain.finishedAt) - Date.parse(drain.startedAt)) / 1000;
    return [
      `${count(drain.blocksTotal, "block")} (${size(drain.bytesTotal)}) in ${duration(seconds)}`,
    ];
  }
  const ends = drain.maintenanceEndsAt && `Maintenance until ${time(drain.maintenanceEndsAt)}`;
  if (!isInProgress(drain)) {
    return [drain.state === "READ_ONLY" ? "It gets no new replicas, and nothing is moved" : ends];
  }
  return [
    `${number(drain.blocksLeft)} of ${count(drain.blocksTotal, "block")} left (${size(drain.bytesLeft)})`,
    isMoving(drain) && drain.bytesPerSecond > 0 && rate(drain.bytesPerSecond),
    isMoving(drain) && drain.etaSeconds !== null && `${duration(drain.etaSeconds)} to go`,
    drain.limit !== null && `Limit ${rate(drain.limit)}`,
    drain.verify && `${count(drain.blocksToVerify, "block")} to verify`,
    drain.failedCopies > 0 && `Failed copies: ${number(drain.failedCopies)}`,
    ends,
  ];
}

/** @param {Drain} drain */
function actions(drain) {
  return [
    isInProgress(drain) && button("Explain", () => explain(drain), { class: "plain" }),
    drain.state === "DECOMMISSION_INPROGRESS" && [
      pauseButton([drain], ""),
      button("Limit…", () => askForLimit([drain])),
    ],
    drain.startedBy === "command" &&
      button(isInProgress(drain) ? "Cancel…" : "Return to service…", () => askToCancel([drain])),
    isDecommissioned(drain) && button("Remove…", () => askToRemove([drain]), { class: "primary" }),
  ];
}

/**
 * One button for both ways, so that it keeps the focus.
 * @param {Drain[]} drains
 * @param {string} suffix
 */
export function pauseButton(drains, suffix) {
  const paused = drains.every((drain) => drain.paused);
  const ids = drains.map((drain) => drain.id);
  return button(
    `${paused ? "Resume" : "Pause"}${suffix}`,
    () => announceWhenDone(api.control(paused ? "resume" : "pause", ids)),
    { key: "pause" },
  );
}
