import * as api from "../core/api.js";
import { drains } from "../core/cluster.js";
import { h } from "../core/dom.js";
import { rate } from "../core/format.js";
import { drainName } from "../core/states.js";
import { openDialog } from "./dialog.js";

/** @import { Drain } from "../core/answers.js" */

/** @param {Drain} [drain] without one, it is the limit of all planned moves together */
export function askForLimit(drain) {
  const now = drain ? drain.limit : drains.value?.clusterLimit;
  openDialog({
    title: drain ? `Limit the drain of ${drainName(drain)}` : "Limit all planned moves together",
    body: () => [
      h(
        "label.field",
        {},
        "Bytes a second",
        h("input", { name: "limit", required: true, autocomplete: "off" }),
        h(
          "span.muted",
          {},
          `Such as 100m, or off. ${now ? `It is ${rate(now)}` : "There is none"} now.`,
        ),
      ),
      h("p", {}, "It takes effect at once, and never holds back the repair of real loss."),
    ],
    action: () => ({
      label: "Set limit",
      run: (fields) => api.setLimit(`${fields.get("limit")}`, drain && [drain.id]),
    }),
  });
}
