// A directory's entries, or where a file's blocks are, a page at a time.

import * as api from "../core/api.js";
import { report } from "../core/cluster.js";
import { h } from "../core/dom.js";
import { Feed } from "../core/feed.js";
import { number, size, time } from "../core/format.js";
import { link, route } from "../core/route.js";
import { nodeState } from "../core/states.js";
import { icon } from "../parts/icons.js";
import { answered, badge, card, empty, figure, heading, name, table } from "../parts/widgets.js";

/** @import { Block, Blocks, Datanode, FileStatus, Listing } from "../core/answers.js" */
/** @import { Page } from "../core/page.js" */
/** @import { Params } from "../core/route.js" */

/** @returns {Page} */
export function filesPage() {
  const { params } = route();
  const path = params.get("path") || "/";
  const isLaterPage = params.has("after") || params.has("offset");
  const feed = new Feed(async () => {
    const listing = await api.list(path, params.get("after"));
    const blocks = listing.status.type === "file" && (await api.blocks(path, params.get("offset")));
    return { listing, blocks };
  }, 5000);
  return {
    title: path,
    feeds: [feed],
    view: () => [
      heading(breadcrumbs(path), pathField(path)),
      answered(feed, ({ listing, blocks }) =>
        blocks
          ? [attributes(listing.status), blockTable(path, blocks, isLaterPage)]
          : directory(path, listing, isLaterPage),
      ),
    ],
  };
}

/** @param {string} path */
function breadcrumbs(path) {
  const names = path.split("/").filter(Boolean);
  return ["Files", ...names].map((text, depth) => {
    const href = link("files", { path: `/${names.slice(0, depth).join("/")}` });
    return [
      depth > 0 && h("span.muted", {}, " / "),
      depth < names.length ? h("a", { href }, name(text)) : name(text),
    ];
  });
}

/** @param {string} path */
function pathField(path) {
  const onsubmit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    const fields = new FormData(/** @type {HTMLFormElement} */ (event.target));
    location.hash = link("files", { path: `${fields.get("path") || path}` });
  };
  return h(
    "form.tools",
    { onsubmit },
    h("input.filter", {
      name: "path",
      placeholder: "Go to a path",
      "aria-label": "Path",
      spellcheck: "false",
    }),
    h("button", {}, "Go"),
  );
}

/**
 * @param {string} path
 * @param {Listing} listing
 * @param {boolean} isLaterPage
 */
function directory(path, { entries, more }, isLaterPage) {
  const rows = entries.map((entry) => {
    const isFile = entry.type === "file";
    const href = link("files", { path: entry.path });
    return h(
      "tr",
      { key: entry.path },
      h(
        "th.wraps.wide",
        { scope: "row" },
        h("a.entry", { href }, icon(isFile ? "file" : "folder"), name(lastName(entry))),
        entry.open && h("span.muted", {}, " being written"),
      ),
      h("td.number", {}, isFile ? size(entry.length) : h("span.muted", {}, "Directory")),
      h("td.number", {}, isFile && number(entry.replication)),
      h("td", {}, name(entry.owner)),
      h("td", {}, name(entry.group)),
      h("td", {}, entry.mode),
      h("td.muted", {}, time(entry.modified)),
    );
  });
  return h(
    "div.card",
    {},
    rows.length > 0
      ? table(["Name", ">Size", ">Copies", "Owner", "Group", "Mode", "Modified"], rows)
      : empty(isLaterPage ? "There are no more entries." : "This directory is empty."),
    pager(path, isLaterPage, more && { after: entries.map(lastName).at(-1) }),
  );
}

/** @param {FileStatus} entry */
function lastName({ path }) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** @param {FileStatus} file */
function attributes(file) {
  return h(
    "div.card",
    {},
    h(
      "dl.figures",
      {},
      figure(
        "Size",
        size(file.length),
        file.open ? "Being written" : `Modified ${time(file.modified)}`,
      ),
      figure("Replication", number(file.replication)),
      figure("Block size", size(file.blockSize)),
      figure("Owner", name(file.owner), ["Group ", name(file.group), `, mode ${file.mode}`]),
    ),
  );
}

/**
 * @param {string} path
 * @param {Blocks} page
 * @param {boolean} isLaterPage
 */
function blockTable(path, { blocks, nextOffset }, isLaterPage) {
  // A dead node has no readable copy, and its name may have passed to a new one.
  const running = report.value?.datanodes.filter((node) => node.liveness !== "DEAD");
  const nodes = new Map(running?.map((node) => [node.name, node]));
  const rows = blocks.map((block) =>
    h(
      "tr",
      { key: block.offset },
      h("th", { scope: "row" }, block.id, block.open && h("span.muted", {}, " open")),
      h("td.number", {}, size(block.offset)),
      h("td.number", {}, size(block.length)),
      h(
        "td.wide.wraps",
        {},
        block.replicas.length > 0
          ? block.replicas.map((replica) => replicaView(replica, nodes.get(replica.node)))
          : badge({ label: "No readable copy", tone: "bad", icon: "cross" }),
      ),
    ),
  );
  return card(
    "Blocks",
    null,
    rows.length > 0
      ? table(["Block", ">Offset", ">Length", "Copies"], rows)
      : empty("There are none."),
    pager(path, isLaterPage, nextOffset !== null && { offset: `${nextOffset}` }),
  );
}

/**
 * @param {Block["replicas"][number]} replica
 * @param {Datanode | undefined} node
 */
function replicaView(replica, node) {
  const state = node && nodeState(node);
  return h(
    "span.replica",
    {},
    h("strong", {}, name(replica.node)),
    h("span.muted", {}, name(replica.rack), " · ", name(replica.pool)),
    state && state.icon !== "dot" && badge(state),
  );
}

/**
 * @param {string} path
 * @param {boolean} isLaterPage
 * @param {Params | false} next
 */
function pager(path, isLaterPage, next) {
  return (
    (isLaterPage || next) &&
    h(
      "footer",
      {},
      isLaterPage && h("a.button", { key: "first", href: link("files", { path }) }, "First page"),
      next && h("a.button", { key: "next", href: link("files", { path, ...next }) }, "Next page"),
    )
  );
}
