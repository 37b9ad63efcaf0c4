import * as api from "../core/api.js";
import { h } from "../core/dom.js";
import { count, size, some } from "../core/format.js";
import { link } from "../core/route.js";
import { picked } from "../parts/node-picker.js";
import { callout } from "../parts/widgets.js";
import { openDialog } from "./dialog.js";

/** @import { DrainRequest, Forecast } from "../core/answers.js" */

/**
 * It takes the nodes that were shown, even if their rack or pool has gained others since, and is
 * forced only if the refusal was there to be read.
 * @param {DrainRequest} request
 * @param {Forecast} forecast
 */
export function askToStart(request, forecast) {
  const names = some(forecast.nodes);
  const refusing = forecast.policies.filter((policy) => policy.refusesWrites);
  const force = forecast.refusal !== null;
  openDialog({
    title: request.mode ? `Make ${names} read-only?` : `Drain ${names}?`,
    body: () => [
      h(
        "p",
        {},
        request.mode ? "Nothing moves, and no new replicas go there." : work(request, forecast),
      ),
      !forecast.canFinish &&
        callout(
          "warn",
          "It cannot finish yet.",
          h("p", {}, forecast.refusal ?? "It will wait until the cause is gone."),
        ),
      refusing.length > 0 &&
        callout(
          "bad",
          "Writes will be refused.",
          h("p", {}, `In ${some(refusing.map((policy) => policy.path))}`),
        ),
    ],
    dismissal: "Not now",
    action: () => ({
      label: force ? "Force it, and let it wait" : "Start",
      dangerous: force || refusing.length > 0,
      run: () => api.start({ ...request, targets: forecast.nodeIds, force }),
      done: () => {
        picked.clear();
        location.hash = link("drains");
      },
    }),
  });
}

/**
 * @param {DrainRequest} request
 * @param {Forecast} forecast
 */
function work({ limit, verify }, { blocksToMove, bytesToMove }) {
  return [
    `This copies ${count(blocksToMove, "block")} (${size(bytesToMove)}) to other nodes`,
    limit ? `, with the limit ${limit}` : "",
    verify ? ", and verifies the copies" : "",
    ". You can pause or cancel it at any time.",
  ].join("");
}
