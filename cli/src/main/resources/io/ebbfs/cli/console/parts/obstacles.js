// Why a drain waits, and what to do about it.

import { h } from "../core/dom.js";
import { count, words } from "../core/format.js";
import { callout, pathLink } from "./widgets.js";

/** @import { Blocked } from "../core/answers.js" */

/** @param {Blocked} blocked */
export function obstacle({ reason, blocks, files, remedy }) {
  return callout(
    "warn",
    [words(reason), blocks > 0 && `: ${count(blocks, "block")}`, " ", h("code", {}, reason)],
    h("p", {}, remedy),
    fileList(files),
  );
}

/** @param {string[]} paths */
export function fileList(paths) {
  const items = paths.map((path) => h("li", { key: path }, pathLink(path)));
  return paths.length > 0 && h("ul.files", { "aria-label": "Affected files" }, items);
}
