// The forecast for the targets in the address, and the way from there to a drain.

import * as api from "../core/api.js";
import { h } from "../core/dom.js";
import { Feed } from "../core/feed.js";
import { some } from "../core/format.js";
import { link, param, route, setParam } from "../core/route.js";
import { redraw } from "../core/screen.js";
import { askToRelax } from "../dialogs/relax.js";
import { askToStart } from "../dialogs/start.js";
import { forecastView } from "../parts/forecast.js";
import { answered, button, card, heading } from "../parts/widgets.js";

/** @import { DrainRequest } from "../core/answers.js" */
/** @import { View } from "../core/dom.js" */
/** @import { Page } from "../core/page.js" */

/** @returns {Page} */
export function planPage() {
  const feed = new Feed((unwanted) => api.plan(request(), unwanted));
  let asking = Promise.resolve();

  function replan() {
    asking = feed.refresh();
    redraw();
  }

  async function start() {
    // A click on the button may be what ended the typing of a limit.
    await asking;
    if (feed.value && !feed.error && !feed.askedAt && route().page === "plan") {
      askToStart(request(), feed.value);
    }
  }

  return {
    title: "Forecast",
    feeds: [feed],
    view: () => [
      heading(
        feed.value ? `Forecast for ${some(feed.value.nodes)}` : "Forecast",
        h("span.muted", {}, "A forecast changes nothing."),
      ),
      h(
        "div.plan",
        {},
        h(
          "div.stack",
          { "aria-busy": feed.askedAt > 0 },
          answered(
            feed,
            (forecast) => forecastView(forecast, (policy) => askToRelax(policy, replan)),
            "Trying every block on a pretend cluster…",
          ),
        ),
        card(
          "Options",
          null,
          h(
            "div.options",
            {},
            options(replan),
            button("Start drain…", start, {
              class: "primary",
              "aria-disabled": !feed.value || !!feed.error,
            }),
            h("a.button", { href: link("nodes") }, "Pick other nodes"),
          ),
        ),
      ),
    ],
  };
}

/** @returns {DrainRequest} */
function request() {
  const targets = route().params.getAll("target");
  return param("readonly")
    ? { targets, mode: "readonly" }
    : { targets, limit: param("limit") || undefined, verify: param("verify") !== "" };
}

/** @param {() => void} replan */
function options(replan) {
  const onchange = (/** @type {Event} */ event) => {
    const { name, type, checked, value } = /** @type {HTMLInputElement} */ (event.target);
    setParam(name, type === "checkbox" && !checked ? "" : value.trim());
    replan();
  };
  const disabled = param("readonly") !== "";
  /** @type {(name: string, label: string, hint: string, disabled: boolean) => View} */
  const flag = (name, label, hint, disabled) =>
    h(
      "label.flag",
      { key: name },
      h("input", {
        type: "checkbox",
        name,
        value: "yes",
        checked: param(name) !== "",
        disabled,
        onchange,
      }),
      label,
      h("span.muted", {}, hint),
    );
  return [
    h(
      "label.field",
      {},
      "Limit, in bytes a second",
      h("input", { name: "limit", value: param("limit"), autocomplete: "off", disabled, onchange }),
      h("span.muted", {}, "Such as 100m. Empty is full speed."),
    ),
    flag("verify", "Verify", "Reads again every copy that the proof relies on.", disabled),
    flag("readonly", "Only make read-only", "No new replicas, and nothing moves.", false),
  ];
}
