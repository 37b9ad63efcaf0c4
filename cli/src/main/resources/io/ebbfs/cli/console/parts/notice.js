// Says what became of the last change that was asked for.

import { refreshCluster } from "../core/cluster.js";
import { h } from "../core/dom.js";
import { number } from "../core/format.js";
import { requestError } from "../core/http.js";
import { redraw } from "../core/screen.js";
import { button, callout } from "./widgets.js";

/** @import { Outcome } from "../core/answers.js" */

const MOST_CHANGES = 2;
const SHOWN_MILLIS = 8000;

/** @type {{tone: "good" | "warn" | "bad", lines: string[]} | null} */
let notice = null;
let timer = 0;

/**
 * Only good news goes away by itself.
 * @param {typeof notice} next
 */
function show(next) {
  notice = next;
  clearTimeout(timer);
  if (next?.tone === "good") {
    timer = setTimeout(() => show(null), SHOWN_MILLIS);
  }
  redraw();
}

/** @param {Outcome} outcome */
export async function announce({ changes, warnings }) {
  await refreshCluster();
  const leftOut = changes.length - MOST_CHANGES;
  const lines = [
    ...warnings,
    ...(changes.length > 0 ? changes.slice(0, MOST_CHANGES) : ["Nothing had to change."]),
    ...(leftOut > 0 ? [`And ${number(leftOut)} more.`] : []),
  ];
  show({ tone: warnings.length > 0 ? "warn" : "good", lines });
}

/** @param {unknown} thrown by a request for a change */
export function failureText(thrown) {
  const { message, status } = requestError(thrown);
  return status === 0 ? `${message} The change may or may not have been made.` : message;
}

/** @param {unknown} thrown by a request for a change */
export function announceFailure(thrown) {
  show({ tone: "bad", lines: [failureText(thrown)] });
}

/** @param {Promise<Outcome>} change */
export function announceWhenDone(change) {
  return change.then(announce, announceFailure);
}

export function noticeView() {
  const [first, ...rest] = notice?.lines ?? [];
  return h(
    "div.notice",
    { role: "status" },
    notice && [
      callout(
        notice.tone,
        first,
        rest.map((line) => h("p", {}, line)),
      ),
      button("Dismiss", () => show(null), { class: "plain" }),
    ],
  );
}
