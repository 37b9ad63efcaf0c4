// Views describe the page, and `patch` changes only what differs. So a refresh leaves the focus,
// the selection, the scroll position and typed text alone. No string is ever parsed as markup.

import { printable } from "./format.js";

/**
 * Attributes, but for `key` (identity among siblings), `on...` (a listener), `--...` (a CSS
 * variable) and the state of a checkbox.
 * @typedef {Record<string, string | number | boolean | undefined | ((event: never) => unknown)>} Props
 */
/** @typedef {{tag: string, props: Props, children: (View | string)[]}} View */
/** @typedef {View | string | false | null | undefined | Children} Child */
/** @typedef {{[index: number]: Child, length: number}} Children */

const SVG_TAGS = new Set(["svg", "path"]);
const READ_BY_PEOPLE = new Set(["title", "aria-label"]);

/** @type {WeakMap<Node, View>} */
const shown = new WeakMap();

/**
 * @param {string} selector a tag and its classes, such as "td.number"
 * @param {Props} props
 * @param {Child[]} children
 * @returns {View}
 */
export function h(selector, props = {}, ...children) {
  const [tag = "div", ...classes] = selector.split(".");
  const names = [...classes, props.class].filter(Boolean).join(" ");
  return { tag, props: { ...props, class: names || undefined }, children: flatten(children) };
}

/**
 * Nothing becomes an empty text, so that its siblings keep their places when it appears.
 * @param {Child[]} children
 * @returns {(View | string)[]}
 */
function flatten(children) {
  return children.flatMap((child) =>
    Array.isArray(child) ? flatten(child) : /** @type {View | string} */ (child || ""),
  );
}

/**
 * @param {Element} parent
 * @param {(View | string)[]} views
 */
export function patch(parent, views) {
  const oldNames = identities([...parent.childNodes].map((node) => shown.get(node) ?? ""));
  const old = new Map([...parent.childNodes].map((node, i) => [oldNames[i], node]));
  const nodes = identities(views).map((identity, i) => {
    const view = views[i] ?? "";
    const node = old.get(identity) ?? create(view);
    old.delete(identity);
    update(node, view);
    return node;
  });
  for (const node of old.values()) {
    node.remove();
  }
  arrange(parent, nodes);
}

/**
 * Siblings without a key are told apart by their kind and their order within it.
 * @param {(View | string)[]} views
 */
function identities(views) {
  /** @type {Map<string, number>} */
  const seen = new Map();
  return views.map((view) => {
    const kind =
      typeof view === "string" ? "" : `${view.tag} ${view.props.key ?? view.props.class}`;
    const count = (seen.get(kind) ?? 0) + 1;
    seen.set(kind, count);
    return `${count} ${kind}`;
  });
}

/**
 * Moving a node would take the focus from it, so its siblings are moved around it.
 * @param {Element} parent
 * @param {ChildNode[]} nodes
 */
function arrange(parent, nodes) {
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next || node.contains(document.activeElement)) {
      next = node.nextSibling;
    } else {
      parent.insertBefore(node, next);
    }
  }
}

/** @param {View | string} view */
function create(view) {
  if (typeof view === "string") {
    return document.createTextNode("");
  }
  return SVG_TAGS.has(view.tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", view.tag)
    : document.createElement(view.tag);
}

/**
 * @param {ChildNode} node
 * @param {View | string} view
 */
function update(node, view) {
  if (typeof view === "string") {
    const text = printable(view);
    if (node.nodeValue !== text) {
      node.nodeValue = text;
    }
    return;
  }
  if (shown.get(node) === view) {
    return;
  }
  const element = /** @type {HTMLElement} */ (node);
  const before = shown.get(element)?.props ?? {};
  for (const name of Object.keys({ ...before, ...view.props })) {
    const value = view.props[name];
    if (name === "checked" || name === "indeterminate" || name.startsWith("on")) {
      Reflect.set(element, name, value ?? null);
    } else if (name !== "key" && value !== before[name]) {
      setAttribute(element, name, value);
    }
  }
  shown.set(element, view);
  patch(element, view.children);
}

/**
 * @param {HTMLElement} element
 * @param {string} name
 * @param {Props[string]} value
 */
function setAttribute(element, name, value) {
  if (name.startsWith("--")) {
    element.style.setProperty(name, String(value ?? ""));
  } else if (value === undefined || (value === false && !name.startsWith("aria-"))) {
    element.removeAttribute(name);
  } else {
    element.setAttribute(name, READ_BY_PEOPLE.has(name) ? printable(`${value}`) : `${value}`);
  }
}
