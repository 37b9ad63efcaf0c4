import * as api from "../core/api.js";
import { h } from "../core/dom.js";
import { Feed } from "../core/feed.js";
import { some } from "../core/format.js";
import { drainName } from "../core/states.js";
import { answered, name } from "../parts/widgets.js";
import { openDialog } from "./dialog.js";

/** @import { Drain, Explanation } from "../core/answers.js" */

/** @param {Drain} drain */
export function explain(drain) {
  const feed = new Feed((unwanted) => api.explain(drain.id, unwanted));
  openDialog({
    title: `What ${drainName(drain)} waits for`,
    feed,
    body: () =>
      answered(feed, ({ summary, blocks }) => [
        summary.map((sentence) => h("p", {}, sentence)),
        blocks.map(blockView),
      ]),
  });
}

/** @param {Explanation["blocks"][number]} block */
function blockView({ id, path, state, candidates, remedy }) {
  const byAnswer = Map.groupBy(candidates, (one) =>
    one.couldTake ? "could take a copy" : `cannot take one: ${one.why}`,
  );
  const answers = [...byAnswer].map(([answer, nodes]) =>
    h("li", {}, `${some(nodes.map((one) => one.node))} ${answer}`),
  );
  return h(
    "details",
    { key: id },
    h("summary", {}, `${id} of `, name(path)),
    h("p", {}, state),
    h("ul", {}, answers),
    remedy && h("p", {}, remedy),
  );
}
