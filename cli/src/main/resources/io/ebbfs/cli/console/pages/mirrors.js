// How far behind each bucket's targets are, and why.

import * as api from "../core/api.js";
import { h } from "../core/dom.js";
import { Feed } from "../core/feed.js";
import { count, duration, number, rate, size, words } from "../core/format.js";
import {
  answered,
  badge,
  callout,
  card,
  empty,
  figure,
  heading,
  name,
  pathLink,
  table,
} from "../parts/widgets.js";

/** @import { Bucket, Mirror, MirrorPass, Mirrors } from "../core/answers.js" */
/** @import { Page } from "../core/page.js" */
/** @import { State } from "../core/states.js" */

/** @type {Record<Mirror["state"], State>} */
const STATES = {
  CAUGHT_UP: { label: "Caught up", tone: "good", icon: "check" },
  SHIPPING: { label: "Shipping", tone: "busy", icon: "clock" },
  FAILING: { label: "Failing", tone: "bad", icon: "cross" },
  PAUSED: { label: "Paused", tone: "warn", icon: "pause" },
};

/** @returns {Page} */
export function mirrorsPage() {
  const mirrors = new Feed(api.mirrors, 1000);
  const buckets = new Feed(api.buckets, 2000);
  return {
    title: "Mirrors",
    feeds: [mirrors, buckets],
    view: () => [
      heading("Mirrors"),
      answered(mirrors, mirrorCards),
      answered(buckets, (answer) => answer.buckets.length > 0 && bucketCard(answer.buckets), ""),
    ],
  };
}

/** @param {Mirrors} status */
function mirrorCards({ mirrors, workerProcesses }) {
  if (mirrors.length === 0) {
    return h(
      "div.card",
      {},
      empty("No bucket is mirrored. ", h("code", {}, "ebb mirror add"), " gives one a target."),
    );
  }
  return [
    workerProcesses === 0 &&
      callout(
        "bad",
        "No mirror worker is running",
        h(
          "p",
          {},
          "Nothing is shipped until one starts with ",
          h("code", {}, "ebb mirror-worker"),
          ".",
        ),
      ),
    mirrors.map(mirrorCard),
  ];
}

/** @param {Mirror} mirror */
function mirrorCard(mirror) {
  return card(
    `${mirror.bucket} to ${mirror.target}`,
    [
      h("span.muted", {}, name(mirror.targetBucket), " at ", name(mirror.address)),
      badge(STATES[mirror.state]),
    ],
    h("div.mirror", {}, figures(mirror), troubles(mirror)),
    mirror.outage === null && mirror.failures.length > 0 && failures(mirror),
  );
}

/** @param {Mirror} mirror */
function figures(mirror) {
  return h(
    "dl.figures",
    {},
    figure("Backlog", count(mirror.pending, "change"), size(mirror.pendingBytes)),
    figure("Lag", mirror.pending === 0 ? "None" : duration(mirror.lagSeconds)),
    figure(
      "Rate",
      rate(mirror.bytesPerSecond),
      `${number(mirror.inFlight)} in flight`,
      mirror.limit !== null && `At most ${rate(mirror.limit)}`,
    ),
    figure("Shipped", count(mirror.shipped, "change"), size(mirror.shippedBytes)),
    figure("Failed", number(mirror.failed), mirror.failed > 0 && "Being retried"),
    mirror.existing?.state === "RUNNING" && pass("Existing versions", mirror.existing),
    mirror.resync && pass("Resync", mirror.resync),
  );
}

/**
 * @param {string} label
 * @param {MirrorPass} progress
 */
function pass(label, { state, examined, total, shipped, skipped }) {
  return figure(
    label,
    words(state),
    `${number(examined)} of ${count(total, "version")} looked at`,
    `${number(shipped)} shipped, ${number(skipped)} there already`,
  );
}

/** @param {Mirror} mirror */
function troubles({ outage }) {
  return outage !== null && callout("bad", "The target takes nothing", h("p", {}, outage));
}

/** @param {Mirror} mirror */
function failures(mirror) {
  return table(
    ["Failed", "Cause"],
    mirror.failures.map(({ path, versionId, cause }) =>
      h(
        "tr",
        { key: path + versionId },
        h("th.wraps", { scope: "row", title: versionId }, name(path)),
        h("td.wraps.wide", {}, cause),
      ),
    ),
  );
}

/** @param {Bucket[]} buckets */
function bucketCard(buckets) {
  return card(
    "Buckets",
    null,
    table(
      ["Bucket", ">Versions", ">Size", "Targets"],
      buckets.map(({ path, versions, bytes, targets }) =>
        h(
          "tr",
          { key: path },
          h("th.wraps", { scope: "row" }, pathLink(path)),
          h("td.number", {}, number(versions)),
          h("td.number", {}, size(bytes)),
          h(
            "td.wraps",
            {},
            targets.length > 0 ? name(targets.join(", ")) : h("span.muted", {}, "None"),
          ),
        ),
      ),
    ),
  );
}
