// What is shown in place of a page that cannot be.

import { h } from "../core/dom.js";
import { link } from "../core/route.js";
import { session } from "../core/session.js";
import { brand } from "../parts/frame.js";
import { empty, heading } from "../parts/widgets.js";

/** @import { Page } from "../core/page.js" */

export function signedOut() {
  const { title, detail } = session.ending;
  return h(
    "main.signed-out",
    {},
    brand(),
    h("h1", { tabindex: -1 }, title || "Sign in from a terminal"),
    detail && h("p", {}, detail),
    h("p", {}, "Run this where your token is, and open the link that it prints:"),
    h("pre", {}, "ebb console"),
    h("p.muted", {}, "A link works once, and signs in one tab."),
  );
}

/** @returns {Page} */
export function adminsOnlyPage() {
  return refusal("For admins only", "You are signed in as a viewer, and this page names files. ");
}

/** @returns {Page} */
export function notFoundPage() {
  return refusal("No such page", "The console has nothing at this address. ");
}

/**
 * @param {string} title
 * @param {string} reason
 * @returns {Page}
 */
function refusal(title, reason) {
  const wayOut = h("a", { href: link("") }, "Go to the overview");
  return { title, view: () => [heading(title), h("div.card", {}, empty(reason, wayOut))] };
}
