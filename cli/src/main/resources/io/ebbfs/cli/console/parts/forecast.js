// What a drain would do.

import { h } from "../core/dom.js";
import { byName, count, duration, number, percent, size, some } from "../core/format.js";
import { param } from "../core/route.js";
import { obstacle } from "./obstacles.js";
import {
  badge,
  button,
  callout,
  card,
  choice,
  figure,
  fillBar,
  name,
  pathLink,
  table,
  warnings,
} from "./widgets.js";

/** @import { AffectedPolicy, Forecast, NodeFill } from "../core/answers.js" */

const FULLEST = 12;

/**
 * @param {Forecast} forecast
 * @param {(policy: AffectedPolicy) => void} relax
 */
export function forecastView(forecast, relax) {
  return [
    verdict(forecast),
    forecast.blocked.map(obstacle),
    warnings(forecast.warnings),
    figures(forecast),
    forecast.policies.length > 0 && policies(forecast.policies, relax),
    forecast.remaining.length > 0 && fills(forecast.remaining),
  ];
}

/** @param {Forecast} forecast */
function verdict({ canFinish, refusal }) {
  return canFinish
    ? callout("good", "The drain can finish.")
    : callout("bad", "The drain cannot finish.", refusal && h("p", {}, refusal));
}

/** @param {Forecast} forecast */
function figures({
  bytesToMove,
  blocksToMove,
  estimatedSeconds,
  estimateBasis,
  racksLost,
  remaining,
}) {
  const fullest = Math.max(0, ...remaining.map(fillAfter));
  return h(
    "div.card",
    {},
    h(
      "dl.figures",
      {},
      figure("To move", size(bytesToMove), count(blocksToMove, "block")),
      figure("Estimated time", estimatedSeconds === null ? "–" : duration(estimatedSeconds)),
      figure("Fullest node after", percent(fullest), `of ${number(remaining.length)} that remain`),
      figure("Racks lost", number(racksLost.length), some(racksLost)),
    ),
    estimateBasis && h("p.footnote", {}, estimateBasis),
  );
}

/**
 * @param {AffectedPolicy[]} affected
 * @param {(policy: AffectedPolicy) => void} relax
 */
function policies(affected, relax) {
  const rows = affected.map((policy) =>
    h(
      "tr",
      { key: policy.path },
      h("th.wraps", { scope: "row" }, pathLink(policy.path)),
      h(
        "td.wraps",
        {},
        Object.entries(policy.pools)
          .map((share) => share.join("="))
          .join(", "),
      ),
      h("td.number", {}, size(policy.bytes)),
      h(
        "td",
        {},
        policy.refusesWrites
          ? badge({ label: "Strict: writes would be refused", tone: "bad", icon: "cross" })
          : policy.strict
            ? badge({ label: "Strict", tone: "warn", icon: "lock" })
            : "Weighted",
      ),
      h("td.number", {}, policy.strict && button("Make weighted…", () => relax(policy))),
    ),
  );
  return card(
    "Directories affected",
    null,
    table(["Directory", "Pools", ">Size", "Policy", ""], rows),
  );
}

/** @param {NodeFill} node */
function fillAfter(node) {
  return node.usedBytesAfter / node.spaceBytes || 0;
}

/** @param {NodeFill[]} nodes */
function fills(nodes) {
  const sorted = nodes.toSorted((a, b) => fillAfter(b) - fillAfter(a) || byName(a.node, b.node));
  const rows = (param("rows") ? sorted : sorted.slice(0, FULLEST)).map((node) => {
    const now = node.usedBytes / node.spaceBytes || 0;
    return h(
      "tr",
      { key: node.node },
      h("th", { scope: "row" }, name(node.node)),
      h("td", {}, name(node.rack)),
      h("td", {}, name(node.pool)),
      h("td.wide", {}, fillBar(now, fillAfter(node))),
      h("td.number", {}, percent(now)),
      h("td.number", {}, h("strong", {}, percent(fillAfter(node)))),
      h("td.number", {}, size(Math.max(0, node.usedBytesAfter - node.usedBytes))),
    );
  });
  return card(
    "Nodes that remain",
    nodes.length > FULLEST &&
      choice("Nodes shown", "rows", [
        ["", `Fullest ${FULLEST}`],
        ["all", `All ${number(nodes.length)}`],
      ]),
    table(["Node", "Rack", "Pool", "Fill", ">Now", ">After", ">Gains"], rows),
  );
}
