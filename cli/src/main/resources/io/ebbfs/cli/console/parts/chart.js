// The throughput of all drains over the last few minutes.

import { CHART_MILLIS, throughput } from "../core/cluster.js";
import { h } from "../core/dom.js";
import { rate } from "../core/format.js";

/** No line is drawn across a time in which nothing was heard. */
const GAP_MILLIS = 5000;
const MINUTE = 60_000;

export function throughputChart() {
  const now = throughput.at(-1)?.at ?? 0;
  const known = now - (throughput[0]?.at ?? 0);
  const span = Math.min(CHART_MILLIS, MINUTE * Math.max(1, Math.ceil(known / MINUTE)));
  const peak = Math.max(0, ...throughput.map((sample) => sample.bytesPerSecond));
  const top = 2 ** Math.ceil(Math.log2(1.05 * peak || 2 ** 20));
  const lines = stretches().map((samples) =>
    samples.map((one) => [
      100 - (100 * (now - one.at)) / span,
      100 - (100 * one.bytesPerSecond) / top,
    ]),
  );
  const line = lines.map((points) => `M${points.join(" ")}`).join("");
  const area = lines.map((points) => `M${points[0]?.[0]},100 ${points.join(" ")}V100Z`).join("");
  return h(
    "div.chart",
    { role: "img", "aria-label": `Throughput over ${span / MINUTE} min, at most ${rate(peak)}` },
    h("div.rates", {}, [rate(top), rate(top / 2), "0"].map(label)),
    h(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
      h("path.grid", { d: "M0,0H100M0,50H100M0,100H100" }),
      h("path.area", { d: area }),
      h("path.line", { d: line }),
    ),
    h("div.times", {}, [`${span / MINUTE} min ago`, "now"].map(label)),
  );
}

/** @param {string} text */
function label(text) {
  return h("span", {}, text);
}

function stretches() {
  /** @type {(typeof throughput)[]} */
  const all = [];
  let last = 0;
  for (const sample of throughput) {
    if (sample.at - last > GAP_MILLIS) {
      all.push([]);
    }
    all.at(-1)?.push(sample);
    last = sample.at;
  }
  return all;
}
