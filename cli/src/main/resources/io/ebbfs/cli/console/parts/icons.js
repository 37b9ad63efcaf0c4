import { h } from "../core/dom.js";

/** Strokes on a grid of 16 by 16. */
const PATHS = {
  alert: "M8 2.2 14.3 13.3H1.7ZM8 6.6v2.8M8 11.3v.1",
  check: "m3 8.5 3.3 3.3L13 4.7",
  clock: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2ZM8 5v3.2l2 1.3",
  cross: "m4 4 8 8M12 4l-8 8",
  dot: "M8 6a2 2 0 1 0 0 4 2 2 0 0 0 0-4ZM8 7.3a.7.7 0 1 0 0 1.4.7.7 0 0 0 0-1.4Z",
  down: "M8 3v10M4 9l4 4 4-4",
  file: "M4 2h5l3 3v9H4ZM9 2v3h3",
  folder: "M2 3.5h4l1.5 2H14v7H2Z",
  lock: "M4 7.5h8v6H4ZM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5",
  pause: "M5.5 4v8M10.5 4v8",
};

/** @typedef {keyof typeof PATHS} Icon */

/** @param {Icon} name */
export function icon(name) {
  return h(
    "svg.icon",
    { viewBox: "0 0 16 16", "aria-hidden": true },
    h("path", { d: PATHS[name] }),
  );
}
