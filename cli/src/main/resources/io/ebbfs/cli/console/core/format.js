// Values in words, spelt as the command line spells them.

const INVISIBLE = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}\u200b\ufeff]/gu;
const NUMBERS = new Intl.NumberFormat("en");
const NAMES = new Intl.Collator("en", { numeric: true });

/**
 * Writes out the characters that would hide themselves or reorder the text around them.
 * @param {string} text
 */
export function printable(text) {
  return text.replace(INVISIBLE, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Puts dn2 before dn10. */
export const byName = NAMES.compare;

/** @param {number} value */
export function number(value) {
  return NUMBERS.format(value);
}

/**
 * @param {number} value
 * @param {string} noun
 */
export function count(value, noun) {
  return `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** @param {number} bytes */
export function size(bytes) {
  let scaled = bytes;
  let power = 0;
  for (; scaled >= 1023.95; power++) {
    scaled /= 1024;
  }
  return power === 0 ? `${Math.round(bytes)} B` : `${scaled.toFixed(1)} ${"KMGTPE"[power - 1]}iB`;
}

/** @param {number} bytesPerSecond */
export function rate(bytesPerSecond) {
  return `${size(bytesPerSecond)}/s`;
}

/** @param {number} share from 0 to 1 */
export function percent(share) {
  return `${(100 * share).toFixed(1)}%`;
}

/** @param {number} seconds */
export function duration(seconds) {
  const whole = Math.round(seconds);
  if (whole < 60) {
    return whole < 1 ? "under 1 s" : `${whole} s`;
  }
  const minutes = Math.floor(whole / 60);
  return minutes < 60
    ? `${minutes} min ${whole % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/**
 * In UTC, as the logs and the command line are.
 * @param {string | number} when
 */
export function time(when) {
  return `${new Date(when).toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

/** @param {string} constant such as DRAIN_STARTED */
export function words(constant) {
  return constant.charAt(0) + constant.slice(1).toLowerCase().replaceAll("_", " ");
}

/**
 * @param {string[]} names
 * @param {number} most
 */
export function some(names, most = 6) {
  const rest = names.length - most;
  return names.slice(0, most).join(", ") + (rest > 0 ? ` and ${number(rest)} more` : "");
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} valueIn
 */
export function sum(items, valueIn) {
  return items.reduce((total, item) => total + valueIn(item), 0);
}
