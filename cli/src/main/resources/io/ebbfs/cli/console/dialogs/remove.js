import * as api from "../core/api.js";
import { h } from "../core/dom.js";
import { Feed } from "../core/feed.js";
import { some, time } from "../core/format.js";
import { drainName } from "../core/states.js";
import { fileList } from "../parts/obstacles.js";
import { answered, callout } from "../parts/widgets.js";
import { openDialog } from "./dialog.js";

/** @import { Drain, Verdict } from "../core/answers.js" */

/**
 * Asks for a fresh verdict, as other nodes may have failed since these were decommissioned.
 * @param {Drain[]} drains
 */
export function askToRemove(drains) {
  const ids = drains.map((drain) => drain.id);
  const names = some(drains.map(drainName));
  /** @type {Feed<Verdict>} */
  const feed = new Feed((unwanted) => {
    // An earlier yes is no answer to a new question.
    feed.value = undefined;
    return api.safeToRemove(ids, unwanted);
  });
  openDialog({
    title: `Remove ${names}?`,
    feed,
    body: () => [
      answered(
        feed,
        (verdict) => verdictView(verdict, names, feed.answeredAt),
        "Checking every block…",
      ),
      h(
        "p",
        {},
        "A removed datanode is shut down, and refused from then on. Its disks are left as they are.",
      ),
    ],
    action: () =>
      feed.value?.answer === "YES" && {
        label: "Remove",
        dangerous: true,
        run: () => api.remove(ids),
      },
  });
}

/**
 * @param {Verdict} verdict
 * @param {string} names
 * @param {number} when
 */
function verdictView({ answer, reasons, files }, names, when) {
  if (answer === "YES") {
    const proof = `At ${time(when)}, every block had its copies and racks on nodes that are staying.`;
    return callout("good", `${names} can be removed safely.`, h("p", {}, proof));
  }
  return callout(
    answer === "NO" ? "bad" : "warn",
    `${answer === "NO" ? "It is not" : "Cannot tell whether it is"} safe to remove ${names}.`,
    reasons.map((reason) => h("p", {}, reason)),
    fileList(files),
  );
}
