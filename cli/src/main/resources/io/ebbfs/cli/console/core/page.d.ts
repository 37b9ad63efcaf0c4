import type { Child } from "./dom.js";
import type { Feed } from "./feed.js";

/** Made when the address changes, and kept until it changes again. */
export interface Page {
  title: string;
  /** They run while the page is shown. */
  feeds?: Feed<unknown>[];
  view(): Child;
}
