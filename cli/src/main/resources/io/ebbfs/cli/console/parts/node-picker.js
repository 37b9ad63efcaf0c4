// The table in which nodes are picked. It is one tab stop, within which the arrow keys move.

import { h } from "../core/dom.js";
import { number, size } from "../core/format.js";
import { redraw } from "../core/screen.js";
import { isAdmin } from "../core/session.js";
import { fill, nodeState } from "../core/states.js";
import { groupSummary } from "./node-map.js";
import { badge, fillGauge, name } from "./widgets.js";

/** @import { Datanode } from "../core/answers.js" */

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
      nodes.map((node) =>
        h(
          "tr",
          { key: node.id, class: picked.has(node.id) && "picked" },
          this.#box(node.id, node.name, [node]),
          h("th", { scope: "row" }, name(node.name)),
          h("td", {}, badge(nodeState(node))),
          h("td", {}, name(by === "rack" ? node.pool : node.rack)),
          h("td.muted", {}, node.address),
          h("td", {}, fillGauge(fill(node))),
          h("td.number", {}, size(node.usedBytes)),
          h("td.number", {}, size(node.remainingBytes)),
          h("td.number", {}, number(node.blocks)),
        ),
      ),
    );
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
