// Who is signed in. The token is kept in sessionStorage, which only this tab and origin can read.

import { request, requestError } from "./http.js";
import { redraw } from "./screen.js";

/** @import { Session } from "./answers.js" */
/** @import { Options } from "./http.js" */
/** @typedef {Session & {token: string}} SignedIn */

const KEY = "ebb.session";

export const session = {
  /** @type {SignedIn | null} */
  current: JSON.parse(sessionStorage.getItem(KEY) ?? "null"),
  /** Why nobody is signed in, unless nobody has been. */
  ending: { title: "", detail: "" },
};

export function isAdmin() {
  return session.current?.role === "admin";
}

/**
 * A ticket that is refused does not end a session that this tab has.
 * @param {string} ticket
 */
export async function signIn(ticket) {
  try {
    session.current = await request("POST", "/session", { body: { ticket } });
    sessionStorage.setItem(KEY, JSON.stringify(session.current));
  } catch (thrown) {
    session.ending = {
      title: "That link did not sign you in",
      detail: requestError(thrown).message,
    };
  }
}

export function signOut(title = "You have signed out", detail = "") {
  sessionStorage.removeItem(KEY);
  session.current = null;
  session.ending = { title, detail };
  redraw();
}

/**
 * A request in the name of whoever is signed in.
 * @template T
 * @param {string} method
 * @param {string} path
 * @param {Options} options
 * @returns {Promise<T>}
 */
export async function call(method, path, options = {}) {
  const asker = session.current;
  try {
    return await request(method, path, { ...options, token: asker?.token });
  } catch (thrown) {
    const error = requestError(thrown);
    if (error.status === 401 && asker && asker === session.current) {
      signOut("Your session has ended", error.message);
    }
    throw error;
  }
}
