// The address after "#" says what is shown, such as #/files?path=/logs.

import { redraw } from "./screen.js";

/** @typedef {Record<string, string | string[] | null | undefined>} Params */

/**
 * Leaves out the empty ones.
 * @param {Params} params
 */
export function query(params) {
  const pairs = Object.entries(params).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => (value ? `${name}=${encode(value)}` : [])),
  );
  return pairs.length > 0 ? `?${pairs.join("&")}` : "";
}

/** @param {string} value */
function encode(value) {
  return encodeURIComponent(value.toWellFormed()).replaceAll("%2F", "/").replaceAll("%3A", ":");
}

/**
 * @param {string} page
 * @param {Params} params
 */
export function link(page, params = {}) {
  return `#/${page}${query(params)}`;
}

export function route() {
  const [, page = "", search] = /^#\/([^?]*)(.*)$/.exec(location.hash) ?? [];
  return { page, params: new URLSearchParams(search) };
}

/**
 * Changes one parameter of this page, with no step for the back button.
 * @param {string} name
 * @param {string} value
 */
export function setParam(name, value) {
  const { page, params } = route();
  const kept = Object.fromEntries([...params.keys()].map((key) => [key, params.getAll(key)]));
  history.replaceState(null, "", link(page, { ...kept, [name]: value }));
  redraw();
}

/** @param {string} name */
export function param(name) {
  return route().params.get(name) ?? "";
}
