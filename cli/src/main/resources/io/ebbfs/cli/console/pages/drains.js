// The drains that are under way, and those whose nodes are yet to be removed.

import { drains } from "../core/cluster.js";
import { h } from "../core/dom.js";
import { byName, count, duration, number, rate, size, sum } from "../core/format.js";
import { link, param, setParam } from "../core/route.js";
import { isAdmin } from "../core/session.js";
import { isDecommissioned, isHeldUp, isInProgress, isMoving } from "../core/states.js";
import { askToCancel } from "../dialogs/cancel.js";
import { askForLimit } from "../dialogs/limit.js";
import { askToRemove } from "../dialogs/remove.js";
import { throughputChart } from "../parts/chart.js";
import { drainRow, pauseButton } from "../parts/drain-row.js";
import {
  answered,
  button,
  card,
  choice,
  empty,
  figure,
  heading,
  warnings,
} from "../parts/widgets.js";

/** @import { Drain, Drains } from "../core/answers.js" */
/** @import { Page } from "../core/page.js" */

const ROWS = 25;

/** @type {{key: string, label: string, has: (drain: Drain) => boolean}[]} */
const KINDS = [
  { key: "", label: "All", has: () => true },
  { key: "running", label: "Under way", has: isInProgress },
  { key: "held", label: "Held up", has: isHeldUp },
  { key: "done", label: "Decommissioned", has: isDecommissioned },
];

/** @returns {Page} */
export function drainsPage() {
  return {
    title: "Drains",
    view: () => [
      heading("Drains", isAdmin() && actionsOnAll(drains.value?.drains ?? [])),
      answered(drains, (status) => [
        warnings(status.warnings),
        h("div.card.pace", {}, figures(status), throughputChart()),
        list(status.drains),
      ]),
    ],
  };
}

/** @param {Drain[]} all */
function actionsOnAll(all) {
  const leaving = all.filter((drain) => drain.state === "DECOMMISSION_INPROGRESS");
  const commanded = leaving.filter((drain) => drain.startedBy === "command");
  const done = all.filter(isDecommissioned);
  return [
    leaving.length > 1 && [
      pauseButton(leaving, " all"),
      button("Limit all…", () => askForLimit(leaving)),
    ],
    commanded.length > 1 && button("Cancel all…", () => askToCancel(commanded)),
    done.length > 1 && button("Remove all decommissioned…", () => askToRemove(done)),
    button("Cluster limit…", () => askForLimit([])),
  ];
}

/** @param {Drains} status */
function figures({ drains: all, clusterLimit }) {
  const running = all.filter(isInProgress);
  const blocksLeft = sum(running, (drain) => drain.blocksLeft);
  return h(
    "dl.figures",
    {},
    figure(
      "Left to move",
      size(sum(running, (drain) => drain.bytesLeft)),
      `${count(blocksLeft, "block")} on ${count(running.length, "node")}`,
    ),
    figure("Time to go", ...timeToGo(running)),
    figure("Throughput", rate(sum(running.filter(isMoving), (drain) => drain.bytesPerSecond))),
    figure("Cluster limit", clusterLimit === null ? "None" : rate(clusterLimit)),
  );
}

/**
 * That of the slowest, and none while any of them has none.
 * @param {Drain[]} running
 * @returns {[value: string, note: string]}
 */
function timeToGo(running) {
  const heldUp = running.filter(isHeldUp).length;
  const paused = running.filter((drain) => drain.paused).length;
  if (heldUp > 0 || paused > 0) {
    return [
      "–",
      heldUp > 0 ? `${count(heldUp, "drain")} held up` : `${count(paused, "drain")} paused`,
    ];
  }
  if (running.length === 0) {
    return ["–", "Nothing is under way"];
  }
  return running.some((drain) => drain.etaSeconds === null)
    ? ["–", "Measuring"]
    : [duration(Math.max(...running.map((drain) => drain.etaSeconds ?? 0))), "At the present rate"];
}

/**
 * The order does not depend on the state, so that no row moves from under the pointer.
 * @param {Drain[]} all
 */
function list(all) {
  if (all.length === 0) {
    const hint = isAdmin() && h("a", { href: link("nodes") }, "Pick nodes to drain");
    return h("div.card", {}, empty("No node is being drained. ", hint));
  }
  const kind = KINDS.find(({ key }) => key === param("show"));
  const matching = all.filter(kind?.has ?? Boolean).sort((a, b) => byName(a.node, b.node));
  const shown = param("rows") ? matching : matching.slice(0, ROWS);
  return card(
    "Nodes",
    choice(
      "Show",
      "show",
      KINDS.map(({ key, label, has }) => [key, `${label} ${number(all.filter(has).length)}`]),
    ),
    shown.length > 0 ? shown.map(drainRow) : empty("There is none."),
    shown.length < matching.length &&
      h(
        "footer",
        {},
        button(`Show all ${number(matching.length)}`, () => setParam("rows", "all")),
      ),
  );
}
