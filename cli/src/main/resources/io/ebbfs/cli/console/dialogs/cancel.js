import * as api from "../core/api.js";
import { h } from "../core/dom.js";
import { some } from "../core/format.js";
import { drainName } from "../core/states.js";
import { openDialog } from "./dialog.js";

/** @import { Drain } from "../core/answers.js" */

/** @param {Drain[]} drains */
export function askToCancel(drains) {
  const ids = drains.map((drain) => drain.id);
  openDialog({
    title: `Return ${some(drains.map(drainName))} to service?`,
    body: () =>
      h(
        "p",
        {},
        "This cancels the drain or the maintenance. Copies that were made for it are trimmed, so " +
          "a later drain starts from the beginning.",
      ),
    dismissal: "Leave as is",
    action: () => ({ label: "Return to service", run: () => api.control("cancel", ids) }),
  });
}
