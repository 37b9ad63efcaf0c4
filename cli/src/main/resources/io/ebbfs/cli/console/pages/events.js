// The record of admin actions, newest first.

import * as api from "../core/api.js";
import { h } from "../core/dom.js";
import { Feed } from "../core/feed.js";
import { time, words } from "../core/format.js";
import { link, route } from "../core/route.js";
import { answered, badge, empty, heading, name, table } from "../parts/widgets.js";

/** @import { AdminEvent } from "../core/answers.js" */
/** @import { Page } from "../core/page.js" */

/** @returns {Page} */
export function eventsPage() {
  const before = route().params.get("before");
  const feed = new Feed(() => api.events(before), before ? undefined : 2000);
  return {
    title: "Events",
    feeds: [feed],
    view: () => [
      heading("Events", before && h("a.button", { href: link("events") }, "Newest events")),
      answered(feed, ({ events }) =>
        h(
          "div.card.events",
          {},
          events.length > 0
            ? table(["When", "Kind", "Target", "What", "Who"], events.toReversed().map(row))
            : empty(before ? "There are no older events." : "No admin action has been recorded."),
          events.length === api.EVENTS_PER_PAGE &&
            h(
              "footer",
              {},
              h(
                "a.button",
                { href: link("events", { before: `${events[0]?.id}` }) },
                "Older events",
              ),
            ),
        ),
      ),
    ],
  };
}

/** @param {AdminEvent} event */
function row({ id, when, kind, target, what, who }) {
  return h(
    "tr",
    { key: id },
    h("td.muted", {}, time(when)),
    h(
      "th",
      { scope: "row" },
      kind === "REFUSED" ? badge({ label: "Refused", tone: "warn", icon: "alert" }) : words(kind),
    ),
    h("td.wraps", {}, target && name(target)),
    h("td.wraps.wide", {}, what),
    h("td.muted", {}, name(who)),
  );
}
