// One request to /admin/v1, and the ways in which it can fail.

/** Longer than a namenode looks for an active one, so that it can say so. */
const USUAL_MILLIS = 10_000;

export class RequestError extends Error {
  /**
   * @param {number} status that of HTTP, or 0 if no answer came
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  /** Whether the same request may succeed later. */
  get passing() {
    return this.status === 0 || this.status >= 500;
  }
}

/**
 * @param {unknown} thrown
 * @returns {RequestError} anything else is a bug, and is thrown on
 */
export function requestError(thrown) {
  if (thrown instanceof RequestError) {
    return thrown;
  }
  throw thrown;
}

/** @typedef {{body?: object, token?: string, signal?: AbortSignal | null}} Options */

/**
 * One that may take any time brings its own signal, or null.
 * @template T
 * @param {string} method
 * @param {string} path
 * @param {Options} options
 * @returns {Promise<T>}
 */
export async function request(
  method,
  path,
  { body, token, signal = AbortSignal.timeout(USUAL_MILLIS) },
) {
  let response;
  let answer;
  try {
    response = await fetch(`../admin/v1${path}`, {
      method,
      headers: {
        ...(token && { Authorization: `Bearer ${token}` }),
        ...(body && { "Content-Type": "application/json" }),
      },
      body: body && JSON.stringify(body),
      cache: "no-store",
      signal,
    });
    answer = await response.json();
  } catch {
    throw new RequestError(0, `The namenode at ${location.host} does not answer.`);
  }
  if (!response.ok) {
    throw new RequestError(response.status, answer.error?.message ?? response.statusText);
  }
  return answer;
}
