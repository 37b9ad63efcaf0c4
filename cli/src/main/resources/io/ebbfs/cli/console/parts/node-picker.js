// The table in which nodes are picked. It is one tab stop, within which the arrow keys move.

import { h } from "../core/dom.js";
import { number, percent, size } from "../core/format.js";
import { redraw } from "../core/screen.js";
import { isAdmin } from "../core/session.js";
import { fill, nodeState } from "../core/states.js";
import { groupSummary } from "./node-map.js";
import { badge, fillGauge, name } from "./widgets.js";

/** @import { Datanode } from "../core/answers.js" */
/** @import { View } from "../core/dom.js" */

/**
 * The ids of the picked nodes. They outlast a visit to the forecast.
 * @type {Set<string>}
 */
export const picked = new Set();

export class NodePicker {
  /** @type {Datanode[]} */
  #shown = [];
  /** The checkbox that is the tab stop. */
  #cursor = "all";
  /** The node at which a range begins. */
  #anchor = "";
  /** @type {Map<string, {look: string, view: View}>} */
  #rows = new Map();

  /**
   * @param {[string, Datanode[]][]} groups
   * @param {"rack" | "pool"} by
   */
  view(groups, by) {
    this.#shown = groups.flatMap(([, nodes]) => nodes);
    const keys = [...groups.map(([group]) => `${by} ${group}`), ...this.#shown.map(({ id }) => id)];
    if (!keys.includes(this.#cursor)) {
      this.#cursor = "all";
    }
    const head = h(
      "tr",
      {},
      this.#box("all", "all shown nodes", this.#shown),
      ["Node", "State", by === "rack" ? "Pool" : "Rack", "Address", "Fill"].map((title) =>
        h("th", { scope: "col", class: title.toLowerCase() }, title),
      ),
      ["Used", "Free", "Blocks"].map((title) => h("th.number", { scope: "col" }, title)),
    );
    return h(
      "div.scroller",
      {},
      h(
        "table.picker",
        { onkeydown: (/** @type {KeyboardEvent} */ event) => this.#move(event) },
        h("thead", {}, head),
        groups.map(([group, nodes]) => this.#group(by, group, nodes)),
      ),
    );
  }

  /**
   * @param {"rack" | "pool"} by
   * @param {string} group
   * @param {Datanode[]} nodes
   */
  #group(by, group, nodes) {
    return h(
      "tbody",
      { key: group },
      h(
        "tr.group",
        {},
        this.#box(`${by} ${group}`, `${by} ${group}`, nodes),
        h(
          "th",
          { scope: "rowgroup", colspan: 8 },
          name(group),
          h("span.muted", {}, groupSummary(nodes)),
        ),
      ),
      nodes.map((node) => this.#row(node, by === "rack" ? node.pool : node.rack)),
    );
  }

  /**
   * A row that would look the same is not made again, which keeps keys quick among 1,000 rows.
   * @param {Datanode} node
   * @param {string} place
   */
  #row(node, place) {
    const state = nodeState(node);
    const amounts = [size(node.usedBytes), size(node.remainingBytes), number(node.blocks)];
    const marks = [picked.has(node.id), node.id === this.#cursor];
    const look = [
      node.name,
      node.address,
      place,
      state.label,
      percent(fill(node)),
      amounts,
      marks,
    ].join();
    const last = this.#rows.get(node.id);
    if (last?.look === look) {
      return last.view;
    }
    const view = h(
      "tr",
      { key: node.id, class: picked.has(node.id) && "picked" },
      this.#box(node.id, node.name, [node]),
      h("th", { scope: "row" }, name(node.name)),
      h("td", {}, badge(state)),
      h("td", {}, name(place)),
      h("td.muted", {}, node.address),
      h("td", {}, fillGauge(fill(node))),
      amounts.map((amount) => h("td.number", {}, amount)),
    );
    this.#rows.set(node.id, { look, view });
    return view;
  }

  /**
   * @param {string} key
   * @param {string} label
   * @param {Datanode[]} nodes
   */
  #box(key, label, nodes) {
    const all = nodes.every((node) => picked.has(node.id));
    const box = h("input", {
      type: "checkbox",
      value: key,
      "aria-label": `Pick ${label}`,
      checked: all,
      indeterminate: !all && nodes.some((node) => picked.has(node.id)),
      tabindex: key === this.#cursor ? 0 : -1,
      onfocus: () => {
        this.#cursor = key;
        redraw();
      },
      onclick: (/** @type {MouseEvent} */ event) => {
        pick((event.shiftKey && this.#range(this.#anchor, key)) || nodes, !all);
        this.#anchor = key;
      },
    });
    return isAdmin() && h("td.pick", {}, h("label", {}, box));
  }

  /**
   * @param {string} from
   * @param {string} to
   * @returns {Datanode[] | null} null unless both are nodes that are shown
   */
  #range(from, to) {
    const ends = [from, to].map((id) => this.#shown.findIndex((node) => node.id === id));
    return ends.includes(-1) ? null : this.#shown.slice(Math.min(...ends), Math.max(...ends) + 1);
  }

  /** @param {KeyboardEvent} event */
  #move(event) {
    const boxes = [.../** @type {Element} */ (event.currentTarget).querySelectorAll("input")];
    const at = boxes.indexOf(/** @type {HTMLInputElement} */ (event.target));
    const isGroup = (/** @type {Element} */ box) => box.closest("tr.group") !== null;
    const next = {
      ArrowDown: boxes[at + 1],
      ArrowUp: boxes[at - 1],
      PageDown: boxes.slice(at + 1).find(isGroup),
      PageUp: boxes.slice(0, at).findLast(isGroup),
      Home: boxes[0],
      End: boxes.at(-1),
    }[event.key];
    if (next) {
      event.preventDefault();
      if (event.shiftKey) {
        const to = boxes.indexOf(next);
        const passed = boxes.slice(Math.min(at, to), Math.max(at, to) + 1);
        const ids = new Set(passed.map((box) => box.value));
        pick(
          this.#shown.filter((node) => ids.has(node.id)),
          true,
        );
      }
      next.focus();
    }
  }
}

/**
 * @param {Datanode[]} nodes
 * @param {boolean} on
 */
export function pick(nodes, on) {
  for (const { id } of nodes) {
    if (on) {
      picked.add(id);
    } else {
      picked.delete(id);
    }
  }
  redraw();
}
