// Every node at a glance, by rack or pool. In a large cluster each shrinks to a cell.

import { h } from "../core/dom.js";
import { count, percent, sum } from "../core/format.js";
import { link, param } from "../core/route.js";
import { fill, grouped, nodeState } from "../core/states.js";
import { icon } from "./icons.js";
import { badge, choice, fillGauge, name } from "./widgets.js";

/** @import { Datanode } from "../core/answers.js" */

const MOST_TILES = 48;

export function groupingChoice() {
  return choice("Group", "by", [
    ["", "By rack"],
    ["pool", "By pool"],
  ]);
}

export function grouping() {
  return param("by") === "pool" ? "pool" : "rack";
}

/**
 * @param {Datanode[]} nodes
 * @param {"rack" | "pool"} by
 */
export function nodeMap(nodes, by) {
  const dense = nodes.length > MOST_TILES;
  const groups = grouped(nodes, by).map(([group, members]) =>
    h(
      "div.group",
      { key: group },
      h(
        "div.label",
        {},
        h("a", { href: link("nodes", { q: `${by}:${group}` }) }, name(group)),
        h("span.muted", {}, groupSummary(members)),
      ),
      h(
        "div.members",
        {},
        members.map((node) => (dense ? cell(node) : tile(node, by))),
      ),
    ),
  );
  return [
    h("div.map", { class: dense ? "dense" : "roomy" }, groups),
    dense &&
      h(
        "p.footnote",
        {},
        "A cell is a node, shaded as high as it is full. One without a sign is in service.",
      ),
  ];
}

/** @param {Datanode[]} nodes */
export function groupSummary(nodes) {
  const usedBytes = sum(nodes, (node) => node.usedBytes);
  const remainingBytes = sum(nodes, (node) => node.remainingBytes);
  return `${count(nodes.length, "node")} · ${percent(fill({ usedBytes, remainingBytes }))} full`;
}

/**
 * It is no tab stop: the keyboard's way to a node is through its group.
 * @param {Datanode} node
 */
function linkTo(node) {
  return { key: node.id, href: link("nodes", { q: `node:${node.name}` }), tabindex: -1 };
}

/**
 * @param {Datanode} node
 * @param {"rack" | "pool"} by
 */
function tile(node, by) {
  return h(
    "a.tile",
    linkTo(node),
    h(
      "span.names",
      {},
      h("strong", {}, name(node.name)),
      name(by === "rack" ? node.pool : node.rack),
    ),
    fillGauge(fill(node)),
    badge(nodeState(node)),
  );
}

/** @param {Datanode} node */
function cell(node) {
  const state = nodeState(node);
  const title = `${node.name} (${node.rack}, ${node.pool}): ${state.label}, ${percent(fill(node))} full`;
  const marked = state.icon !== "dot";
  return h(
    "a.cell",
    {
      ...linkTo(node),
      title,
      class: marked && `marked ${state.tone}`,
      "--now": fill(node).toFixed(2),
    },
    marked && icon(state.icon),
  );
}
