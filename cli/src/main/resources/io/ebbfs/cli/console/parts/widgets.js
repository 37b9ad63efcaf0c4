// The small pieces of which all pages are made.

import { h } from "../core/dom.js";
import { percent } from "../core/format.js";
import { link, param, setParam } from "../core/route.js";
import { isAdmin } from "../core/session.js";
import { icon } from "./icons.js";

/** @import { Child, Props } from "../core/dom.js" */
/** @import { Feed } from "../core/feed.js" */
/** @import { State } from "../core/states.js" */

/** Past this, a disk takes no planned moves unless the setting is changed. */
const FULL = 0.9;

/**
 * A user's text, which cannot reorder its neighbours even if it runs from right to left.
 * @param {string} text
 */
export function name(text) {
  return h("bdi", {}, text);
}

/** @param {string} path */
export function pathLink(path) {
  return isAdmin() ? h("a", { href: link("files", { path }) }, name(path)) : name(path);
}

/**
 * @param {Child} title
 * @param {Child[]} tools
 */
export function heading(title, ...tools) {
  return h("div.heading", {}, h("h1", { tabindex: -1 }, title), h("div.tools", {}, tools));
}

/**
 * @param {string} title
 * @param {Child} tools
 * @param {Child[]} body
 */
export function card(title, tools, ...body) {
  return h(
    "section.card",
    { key: title, "aria-label": title },
    h("header", {}, h("h2", {}, title), h("div.tools", {}, tools)),
    body,
  );
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {Props} props
 */
export function button(label, onclick, props = {}) {
  return h("button", { type: "button", key: label, onclick, ...props }, label);
}

/** @param {State} state */
export function badge(state) {
  return h("span.badge", { class: state.tone }, icon(state.icon), state.label);
}

/**
 * @param {"good" | "warn" | "bad"} tone
 * @param {Child} title
 * @param {Child[]} body
 */
export function callout(tone, title, ...body) {
  const shapes = /** @type {const} */ ({
    good: "check",
    warn: "alert",
    bad: "cross",
  });
  return h(
    "div.callout",
    { class: tone },
    icon(shapes[tone]),
    h("div", {}, h("strong", {}, title), body),
  );
}

/** @param {string[]} sentences */
export function warnings(sentences) {
  return sentences.map((sentence) => callout("warn", "Warning", h("p", {}, sentence)));
}

/**
 * @param {string} label
 * @param {Child} value
 * @param {Child[]} notes
 */
export function figure(label, value, ...notes) {
  return h(
    "div.figure",
    { key: label },
    h("dt", {}, label),
    h("dd.value", {}, value),
    notes.map((note) => note && h("dd.note", {}, note)),
  );
}

/**
 * @param {number} share
 * @param {number} [after] what it would become
 */
export function fillBar(share, after = share) {
  const props = { "--now": share, "--after": after, class: after >= FULL && "full" };
  return h("span.bar", { ...props, "aria-hidden": true });
}

/** @param {number} share */
export function fillGauge(share) {
  return h("span.gauge", {}, fillBar(share), h("span", {}, percent(share)));
}

/**
 * @param {string[]} columns titles; one that starts with ">" is of numbers
 * @param {Child} rows
 */
export function table(columns, rows) {
  const titles = columns.map((title) =>
    h("th", { scope: "col", class: title.startsWith(">") && "number" }, title.replace(">", "")),
  );
  return h(
    "div.scroller",
    {},
    h("table", {}, h("thead", {}, h("tr", {}, titles)), h("tbody", {}, rows)),
  );
}

/**
 * Buttons that set a parameter of the page's address.
 * @param {string} label
 * @param {string} parameter
 * @param {[value: string, text: string][]} options
 */
export function choice(label, parameter, options) {
  return h(
    "div.choice",
    { role: "group", "aria-label": label },
    options.map(([value, text]) =>
      button(text, () => setParam(parameter, value), {
        key: value,
        "aria-pressed": param(parameter) === value,
      }),
    ),
  );
}

/** @param {Child[]} text */
export function empty(...text) {
  return h("p.empty", {}, text);
}

/**
 * A feed's answer, or why there is none. An old answer stays only while the namenode is away.
 * @template T
 * @param {Feed<T>} feed
 * @param {(value: T) => Child} view
 * @returns {Child}
 */
export function answered(feed, view, waiting = "Loading…") {
  if (feed.error && !(feed.error.passing && feed.value)) {
    return callout("bad", feed.error.message);
  }
  return feed.value === undefined ? empty(waiting) : view(feed.value);
}
