// The cluster at a glance.

import * as api from "../core/api.js";
import { drains, loss, namenodes, report } from "../core/cluster.js";
import { h } from "../core/dom.js";
import { Feed } from "../core/feed.js";
import { count, number, percent, size } from "../core/format.js";
import { link } from "../core/route.js";
import { fill, isHeldUp, isInProgress, isNeeded, nodeState } from "../core/states.js";
import { grouping, groupingChoice, nodeMap } from "../parts/node-map.js";
import {
  answered,
  badge,
  callout,
  card,
  empty,
  figure,
  fillBar,
  fillGauge,
  heading,
  name,
  table,
  warnings,
} from "../parts/widgets.js";

/** @import { Datanode, Namenodes, Pool, Report } from "../core/answers.js" */
/** @import { Page } from "../core/page.js" */
/** @import { State } from "../core/states.js" */

/** @type {Record<Namenodes["namenodes"][number]["state"], State>} */
const ROLES = {
  active: { label: "Active", tone: "good", icon: "dot" },
  standby: { label: "Standby", tone: "quiet", icon: "pause" },
  unreachable: { label: "Unreachable", tone: "bad", icon: "cross" },
};

/** @returns {Page} */
export function overviewPage() {
  const pools = new Feed(api.pools, 2000);
  return {
    title: "Overview",
    feeds: [pools],
    view: () => [
      heading("Overview", report.value && h("span.muted", {}, `Cluster ${report.value.clusterId}`)),
      answered(report, (cluster) => [
        cluster.safeMode && callout("warn", "Safe mode is on.", h("p", {}, cluster.safeModeReason)),
        warnings(cluster.warnings),
        h("div.card", {}, figures(cluster)),
      ]),
      h(
        "div.pair",
        {},
        card(
          "Pools",
          null,
          answered(pools, (answer) => poolTable(answer.pools)),
        ),
        card("Namenodes", null, answered(namenodes, namenodeTable)),
      ),
      report.value && datanodes(report.value.datanodes),
    ],
  };
}

/** @param {Report} cluster */
function figures(cluster) {
  const states = Map.groupBy(cluster.datanodes, (node) => nodeState(node).label);
  const stateLinks = [...states].map(([label, nodes]) =>
    h(
      "a",
      { key: label, href: link("nodes", { q: label.toLowerCase() }) },
      `${number(nodes.length)} ${label.toLowerCase()}`,
    ),
  );
  const troubles = troublesOf(cluster);
  return h(
    "dl.figures",
    {},
    figure(
      "Health",
      badge(health(cluster, troubles)),
      ...(troubles.length > 0 ? troubles : ["No block is missing"]),
    ),
    figure(
      "Capacity",
      `${percent(fill(cluster))} full`,
      fillBar(fill(cluster)),
      `${size(cluster.usedBytes)} used, ${size(cluster.remainingBytes)} free`,
    ),
    figure("Datanodes", number(cluster.datanodes.length), h("span.links", {}, stateLinks)),
    figure(
      "Blocks",
      number(cluster.blocks),
      `${number(cluster.neededReplications)} waiting for a copy, ${number(cluster.pendingReplications)} being copied`,
    ),
  );
}

/** @param {Report} cluster */
function troublesOf(cluster) {
  const needed = cluster.datanodes.filter(isNeeded);
  const away = namenodes.value?.namenodes.filter((one) => one.state === "unreachable") ?? [];
  /** @type {[number, string, string][]} */
  const counts = [
    [cluster.missingBlocks, "block", "missing"],
    [cluster.blocksWithCorruptReplicas, "block", "with a corrupt copy"],
    [needed.filter((node) => node.liveness === "DEAD").length, "node", "dead"],
    [needed.filter((node) => node.liveness === "STALE").length, "node", "stale"],
    [needed.filter((node) => node.failedDisks > 0).length, "node", "with a failed disk"],
    [drains.value?.drains.filter(isHeldUp).length ?? 0, "drain", "held up"],
    [away.length, "namenode", "unreachable"],
  ];
  const troubles = counts
    .filter(([many]) => many > 0)
    .map(([many, noun, trouble]) => `${count(many, noun)} ${trouble}`);
  if (cluster.safeMode) {
    troubles.push("Safe mode is on");
  }
  if (!cluster.datanodes.some((node) => node.adminState === "NORMAL")) {
    troubles.push("No node is in service");
  }
  return troubles;
}

/**
 * @param {Report} cluster
 * @param {string[]} troubles
 * @returns {State}
 */
function health(cluster, troubles) {
  if (loss()) {
    return { label: "Unknown", tone: "quiet", icon: "alert" };
  }
  if (cluster.missingBlocks > 0) {
    return { label: "Data is missing", tone: "bad", icon: "cross" };
  }
  if (troubles.length > 0) {
    return { label: "Needs attention", tone: "warn", icon: "alert" };
  }
  // While a node leaves, its blocks wait for copies and nothing is wrong.
  return cluster.neededReplications > 0 && !drains.value?.drains.some(isInProgress)
    ? { label: "Short of copies", tone: "warn", icon: "clock" }
    : { label: "Healthy", tone: "good", icon: "check" };
}

/** @param {Pool[]} pools */
function poolTable(pools) {
  const rows = pools.map((pool) =>
    h(
      "tr",
      { key: pool.name },
      h(
        "th",
        { scope: "row" },
        h("a", { href: link("nodes", { by: "pool", q: `pool:${pool.name}` }) }, name(pool.name)),
      ),
      h("td.wide", {}, fillGauge(fill(pool))),
      h("td.number", {}, size(pool.remainingBytes)),
      h("td.number", {}, `${number(pool.nodesInService)} of ${number(pool.nodes)}`),
      h("td.number", {}, number(pool.weight)),
      h(
        "td.number",
        {},
        pool.state === "PENDING"
          ? badge({ label: "Pending", tone: "quiet", icon: "pause" })
          : percent(pool.share),
      ),
    ),
  );
  return table(["Pool", "Fill", ">Free", ">In service", ">Weight", ">New data"], rows);
}

/** @param {Namenodes} answer */
function namenodeTable({ servedBy, namenodes: all }) {
  const rows = all.map(({ id, address, state }) =>
    h(
      "tr",
      { key: id },
      h(
        "th",
        { scope: "row" },
        name(id),
        all.length > 1 && id === servedBy && h("span.muted", {}, " (this page)"),
      ),
      h("td.muted", {}, address),
      h("td", {}, badge(ROLES[state])),
    ),
  );
  return [
    table(["Namenode", "Address", "Role"], rows),
    all.length === 1 && h("p.footnote", {}, "It runs alone, with no standby."),
  ];
}

/** @param {Datanode[]} nodes */
function datanodes(nodes) {
  return card(
    "Datanodes",
    groupingChoice(),
    nodes.length > 0 ? nodeMap(nodes, grouping()) : empty("No datanode has registered."),
  );
}
