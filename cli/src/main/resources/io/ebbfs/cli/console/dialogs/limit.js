import * as api from "../core/api.js";
import { h } from "../core/dom.js";
import { some } from "../core/format.js";
import { drainName } from "../core/states.js";
import { openDialog } from "./dialog.js";

/** @import { Drain } from "../core/answers.js" */

/** @param {Drain[]} sharing with none, it is the limit of all planned moves */
export function askForLimit(sharing) {
  const ids = sharing.length > 0 ? sharing.map((drain) => drain.id) : undefined;
  const subject = some(sharing.map(drainName)) || "all planned moves";
  openDialog({
    title: `Limit ${subject}${sharing.length === 1 ? "" : " together"}`,
    body: () => [
      h(
        "label.field",
        {},
        "Bytes a second",
        h("input", { name: "limit", required: true, autocomplete: "off" }),
        h("span.muted", {}, "Such as 100m for 100 MiB/s, or off."),
      ),
      h("p", {}, "It takes effect at once, and never holds back the repair of real loss."),
    ],
    action: () => ({
      label: "Set limit",
      run: (fields) => api.setLimit(`${fields.get("limit")}`, ids),
    }),
  });
}
