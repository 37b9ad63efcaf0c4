import * as api from "../core/api.js";
import { h } from "../core/dom.js";
import { name } from "../parts/widgets.js";
import { openDialog } from "./dialog.js";

/** @import { AffectedPolicy } from "../core/answers.js" */

/**
 * @param {AffectedPolicy} policy
 * @param {() => void} done
 */
export function askToRelax(policy, done) {
  openDialog({
    title: "Make the policy weighted?",
    body: () =>
      h(
        "p",
        {},
        h("strong", {}, name(policy.path)),
        " keeps its pools and weights, but its data goes to other pools when those cannot take " +
          "it. This takes effect now, whether or not you start the drain.",
      ),
    dismissal: "Keep it strict",
    action: () => ({ label: "Make weighted", run: () => api.makeWeighted(policy.path), done }),
  });
}
