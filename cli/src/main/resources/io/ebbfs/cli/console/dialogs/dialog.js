// The one modal dialog. A change that is refused leaves it open, with the reason.

import { h } from "../core/dom.js";
import { redraw } from "../core/screen.js";
import { announce, announceFailure, failureText } from "../parts/notice.js";
import { button, callout } from "../parts/widgets.js";

/** @import { Outcome } from "../core/answers.js" */
/** @import { Child } from "../core/dom.js" */
/** @import { Feed } from "../core/feed.js" */

/**
 * @typedef {object} Action
 * @property {string} label
 * @property {boolean} [dangerous]
 * @property {(fields: FormData) => Promise<Outcome>} run
 * @property {() => void} [done] called after it has succeeded
 */
/**
 * @typedef {object} Dialog
 * @property {string} title
 * @property {() => Child} body
 * @property {() => Action | false} [action]
 * @property {string} [dismissal] the label of the way out
 * @property {Feed<unknown>} [feed] runs while the dialog is open
 */

/** @type {(Dialog & {busy: boolean, failure: string}) | null} */
let open = null;

/** @param {Dialog} dialog */
export function openDialog(dialog) {
  open = { ...dialog, busy: false, failure: "" };
  dialog.feed?.refresh();
  redraw();
}

export function closeDialog() {
  open?.feed?.stop();
  open = null;
  document.querySelector("dialog")?.close();
}

/** Called after each drawing, as only the browser can make a dialog modal. */
export function syncDialog() {
  const element = document.querySelector("dialog");
  if (open && element && !element.open) {
    element.showModal();
  }
}

function dismiss() {
  closeDialog();
  redraw();
}

export function dialogView() {
  const dialog = open;
  if (!dialog) {
    return null;
  }
  const action = dialog.action?.();
  const onsubmit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    if (action && !dialog.busy) {
      submit(dialog, action, new FormData(/** @type {HTMLFormElement} */ (event.target)));
    }
  };
  // The way out comes first, so that it has the focus and a stray Enter changes nothing.
  return h(
    "dialog",
    { "aria-labelledby": "dialog-title", oncancel: dismiss },
    h(
      "form",
      { onsubmit },
      h("h2", { id: "dialog-title" }, dialog.title),
      h("div.body", { "aria-live": "polite" }, dialog.body()),
      h("div.failure", { role: "alert" }, dialog.failure && callout("bad", dialog.failure)),
      h(
        "footer",
        {},
        button(dialog.dismissal ?? "Close", dismiss),
        action &&
          h(
            "button",
            { class: action.dangerous ? "danger" : "primary", "aria-disabled": dialog.busy },
            action.label,
          ),
      ),
    ),
  );
}

/**
 * @param {NonNullable<typeof open>} dialog
 * @param {Action} action
 * @param {FormData} fields
 */
async function submit(dialog, action, fields) {
  Object.assign(dialog, { busy: true, failure: "" });
  redraw();
  try {
    await announce(await action.run(fields));
  } catch (thrown) {
    // If it was dismissed meanwhile, it comes back: a failure must not go unseen.
    open ??= dialog;
    if (open !== dialog) {
      announceFailure(thrown);
      return;
    }
    Object.assign(dialog, { busy: false, failure: failureText(thrown) });
    dialog.feed?.refresh();
    redraw();
    return;
  }
  if (open === dialog) {
    dismiss();
    action.done?.();
  }
}
