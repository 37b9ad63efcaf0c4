// Finds nodes, and picks those that are to be drained.

import { report } from "../core/cluster.js";
import { h } from "../core/dom.js";
import { count, number, size, some, sum } from "../core/format.js";
import { link, param, setParam } from "../core/route.js";
import { isAdmin } from "../core/session.js";
import { grouped, nodeState } from "../core/states.js";
import { grouping, groupingChoice } from "../parts/node-map.js";
import { NodePicker, pick, picked } from "../parts/node-picker.js";
import { answered, button, empty, heading } from "../parts/widgets.js";

/** @import { Datanode } from "../core/answers.js" */
/** @import { Page } from "../core/page.js" */

/** @returns {Page} */
export function nodesPage() {
  const picker = new NodePicker();
  return {
    title: "Nodes",
    view: () => [
      heading("Nodes", filterField(), groupingChoice()),
      answered(report, ({ datanodes }) => {
        const by = grouping();
        const terms = param("q").split(/\s+/).filter(Boolean);
        const shown = datanodes.filter((node) => terms.every((term) => matches(node, term)));
        return h(
          "div.card",
          {},
          shown.length > 0 ? picker.view(grouped(shown, by), by) : empty("No node matches."),
          summary(datanodes, shown),
        );
      }),
    ],
  };
}

function filterField() {
  return h("input.filter", {
    type: "search",
    value: param("q"),
    placeholder: "Filter: a name, a state, rack:/r1, pool:old",
    "aria-label": "Filter",
    spellcheck: "false",
    oninput: (/** @type {InputEvent} */ event) =>
      setParam("q", /** @type {HTMLInputElement} */ (event.target).value),
  });
}

/**
 * A term with a prefix must match in full, so that rack:/r1 does not take in /r10.
 * @param {Datanode} node
 * @param {string} term
 */
function matches(node, term) {
  if (/^(node|rack|pool):/.test(term)) {
    return [`node:${node.name}`, `rack:${node.rack}`, `pool:${node.pool}`].includes(term);
  }
  const text = [node.name, node.address, node.rack, node.pool, nodeState(node).label].join(" ");
  return text.toLowerCase().includes(term.toLowerCase());
}

/**
 * @param {Datanode[]} all
 * @param {Datanode[]} shown
 */
function summary(all, shown) {
  const chosen = all.filter((node) => picked.has(node.id));
  if (!isAdmin() || chosen.length === 0) {
    return h(
      "div.picks",
      {},
      h("span", {}, `${number(shown.length)} of ${count(all.length, "node")}`),
      isAdmin() &&
        h(
          "span.muted",
          {},
          "Pick the nodes to drain. Arrow keys move, Space picks, and Shift picks a range.",
        ),
    );
  }
  const hidden = chosen.length - shown.filter((node) => picked.has(node.id)).length;
  return h(
    "div.picks",
    {},
    h("strong", {}, `${count(chosen.length, "node")} picked`),
    h(
      "span.muted",
      {},
      `${some(
        chosen.map((node) => node.name),
        4,
      )} · ${size(sum(chosen, (node) => node.usedBytes))}`,
      hidden > 0 && ` · ${number(hidden)} hidden by the filter`,
    ),
    h(
      "div.tools",
      {},
      h(
        "a.button.primary",
        { href: link("plan", { target: chosen.map((node) => node.id) }) },
        "Forecast a drain",
      ),
      button("Clear", () => pick(chosen, false)),
    ),
  );
}
