// Signs in, opens the page that the address names, and draws it.

import { clusterFeeds } from "./core/cluster.js";
import { patch } from "./core/dom.js";
import { printable } from "./core/format.js";
import { route } from "./core/route.js";
import { onRedraw } from "./core/screen.js";
import { isAdmin, session, signIn } from "./core/session.js";
import { closeDialog, syncDialog } from "./dialogs/dialog.js";
import { drainsPage } from "./pages/drains.js";
import { eventsPage } from "./pages/events.js";
import { filesPage } from "./pages/files.js";
import { mirrorsPage } from "./pages/mirrors.js";
import { nodesPage } from "./pages/nodes.js";
import { overviewPage } from "./pages/overview.js";
import { planPage } from "./pages/plan.js";
import { adminsOnlyPage, notFoundPage, signedOut } from "./pages/refusals.js";
import { frame } from "./parts/frame.js";

/** @import { Page } from "./core/page.js" */

const PAGES = new Map([
  ["", overviewPage],
  ["nodes", nodesPage],
  ["plan", forAdmins(planPage)],
  ["drains", drainsPage],
  ["mirrors", mirrorsPage],
  ["files", forAdmins(filesPage)],
  ["events", eventsPage],
]);

/** @type {Page | undefined} */
let page;
let visits = 0;

/**
 * @param {() => Page} open
 * @returns {() => Page}
 */
function forAdmins(open) {
  return () => (isAdmin() ? open() : adminsOnlyPage());
}

async function navigate() {
  const ticket = new URLSearchParams(location.hash.slice(1)).get("ticket");
  if (ticket !== null) {
    history.replaceState(null, "", "#/");
    await signIn(ticket);
  }
  leave();
  if (session.current) {
    page = (PAGES.get(route().page) ?? notFoundPage)();
    for (const feed of [...clusterFeeds, ...(page.feeds ?? [])]) {
      // One that is waiting for an answer goes on waiting, so that a silence is still noticed.
      if (!feed.askedAt) {
        feed.refresh();
      }
    }
  }
  visits++;
  draw();
  if (visits > 1) {
    scrollTo(0, 0);
    focusHeading();
  }
}

function leave() {
  closeDialog();
  for (const feed of [...(page?.feeds ?? []), ...(session.current ? [] : clusterFeeds)]) {
    feed.stop();
  }
  page = undefined;
}

function draw() {
  if (page && !session.current) {
    leave();
  }
  const hadFocus = document.activeElement !== document.body;
  document.title = `${printable(page?.title ?? "Signed out")} · Ebb`;
  patch(document.body, [page ? frame(page, visits) : signedOut()]);
  syncDialog();
  // What had the focus is gone, as a removed node's button is.
  if (hadFocus && document.activeElement === document.body) {
    focusHeading();
  }
}

function focusHeading() {
  document.querySelector("h1")?.focus({ preventScroll: true });
}

document.body.replaceChildren();
onRedraw(draw);
addEventListener("hashchange", navigate);
await navigate();
