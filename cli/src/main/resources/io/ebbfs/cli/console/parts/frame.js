// What surrounds every page: the navigation, who is signed in, and whether all this is live.

import { drains, loss, namenodes } from "../core/cluster.js";
import { h } from "../core/dom.js";
import { number, time } from "../core/format.js";
import { link, route } from "../core/route.js";
import { isAdmin, session, signOut } from "../core/session.js";
import { isInProgress } from "../core/states.js";
import { dialogView } from "../dialogs/dialog.js";
import { noticeView } from "./notice.js";
import { badge, button, callout, name } from "./widgets.js";

/** @import { Child } from "../core/dom.js" */
/** @import { Page } from "../core/page.js" */

/**
 * @param {Page} page
 * @param {number} visit each gets fresh fields
 */
export function frame(page, visit) {
  const lost = loss();
  return h(
    "div.frame",
    {},
    h(
      "div.top",
      {},
      h("header.masthead", {}, brand(), navigation(), status(lost !== null)),
      h("div.lost", { role: "alert" }, lost && lossBanner(lost)),
    ),
    h("main", { key: visit, class: lost !== null && "stale" }, page.view()),
    noticeView(),
    dialogView(),
  );
}

export function brand() {
  return h("span.brand", {}, h("img", { src: "icon.svg", alt: "" }), "Ebb");
}

function navigation() {
  const running = drains.value?.drains.filter(isInProgress).length ?? 0;
  return h(
    "nav",
    { "aria-label": "Pages" },
    tab("", "Overview"),
    tab("nodes", "Nodes"),
    tab(
      "drains",
      "Drains",
      running > 0 && h("span.count", { title: "Under way" }, number(running)),
    ),
    tab("mirrors", "Mirrors"),
    isAdmin() && tab("files", "Files"),
    tab("events", "Events"),
  );
}

/**
 * @param {string} page
 * @param {Child[]} label
 */
function tab(page, ...label) {
  const current = route().page.replace("plan", "nodes") === page ? "page" : undefined;
  return h("a", { key: page, href: link(page), "aria-current": current }, label);
}

/** @param {boolean} lost */
function status(lost) {
  const who = session.current;
  return h(
    "div.status",
    {},
    lost && badge({ label: "Not live", tone: "bad", icon: "cross" }),
    !lost && drains.value && badge({ label: "Live", tone: "good", icon: "dot" }),
    who && h("span", { title: `Until ${time(who.expiresAt)}` }, name(who.user), ` · ${who.role}`),
    button("Sign out", () => signOut(), { class: "plain" }),
  );
}

/** @param {NonNullable<ReturnType<typeof loss>>} lost */
function lossBanner({ noActive, reason, since }) {
  const isPair = (namenodes.value?.namenodes.length ?? 0) > 1;
  const leaderless = noActive && isPair;
  return callout(
    "bad",
    leaderless ? "No namenode is active" : "Lost the namenode",
    h(
      "p",
      {},
      leaderless ? "Nothing can be read or changed until one takes over. " : `${reason} `,
      since > 0 && `What you see is stale: it is from ${time(since)}. `,
      "The console keeps trying. ",
      isPair &&
        !noActive && [
          "If the other namenode has taken over, run ",
          h("code", {}, "ebb console"),
          " again.",
        ],
    ),
  );
}
