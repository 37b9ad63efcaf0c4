import { requestError } from "./http.js";
import { redraw } from "./screen.js";

/** @import { RequestError } from "./http.js" */

const RETRY_MILLIS = 1000;

/**
 * The latest answer to a question. It keeps that answer while the namenode is away, and asks again
 * until it is back.
 * @template T
 */
export class Feed {
  /** @type {T | undefined} */
  value;
  /** @type {RequestError | undefined} */
  error;
  answeredAt = 0;
  /** When the request that is under way was sent, or 0. */
  askedAt = 0;

  #ask;
  #everyMillis;
  #timer = 0;
  #round = new AbortController();

  /**
   * @param {(unwanted: AbortSignal) => Promise<T>} ask
   * @param {number} [everyMillis] the pause between an answer and the next question, if it repeats
   */
  constructor(ask, everyMillis) {
    this.#ask = ask;
    this.#everyMillis = everyMillis;
  }

  /** Asks now. The answer to an earlier question is dropped, as it may be from before a change. */
  async refresh() {
    this.stop();
    const unwanted = this.#round.signal;
    this.askedAt = Date.now();
    const result = await this.#ask(unwanted).then(
      (value) => ({ value, error: undefined, answeredAt: Date.now() }),
      (thrown) => ({ error: requestError(thrown) }),
    );
    if (unwanted.aborted) {
      return;
    }
    Object.assign(this, result, { askedAt: 0 });
    const pause = result.error?.passing ? RETRY_MILLIS : this.#everyMillis;
    if (pause) {
      this.#timer = setTimeout(() => this.refresh(), pause);
    }
    redraw();
  }

  stop() {
    clearTimeout(this.#timer);
    this.#round.abort();
    this.#round = new AbortController();
    this.askedAt = 0;
  }
}
