// The locks and other objects that threads waited for, and for one of them its waiters beside its holders.
import { sumWaits } from "tool/page/model/waits.js";
import { element, fill, note } from "tool/page/ui/dom.js";
import { countText, durationText, fixed } from "tool/page/ui/format.js";
import { listAndDetail, revealDetail } from "tool/page/ui/panels.js";
import { Table } from "tool/page/ui/table.js";

/** @typedef {import("tool/page/model/waits.js").Row} Row */
/** @typedef {{words: string, fn: number, seconds: number, share: number, isChain: boolean}} Entry */

/** @param {Row} row */
const countOf = ({ count, threads }) => Math.max(threads.size, Math.ceil(count - 1e-6));

/** @param {number} share */
const percent = (share) => `${fixed(100 * share, 0)}%`;

/**
 * @param {Row} row
 * @param {Row["holders"]} parties
 * @returns {Entry[]} the longest first, each with its chains after it
 */
const entriesOf = (row, parties) => [...parties.values()].sort((a, b) => b.seconds - a.seconds)
  .flatMap((party) => [party, ...[...party.chains].sort((a, b) => b[1] - a[1]).map(([words, seconds]) => ({ words, seconds }))]
    .map(({ words, seconds }, i) => ({ words, seconds, fn: party.fn, share: seconds / row.seconds, isChain: i > 0 })));

/**
 * @param {import("tool/page/model/profile.js").Profile} profile
 * @param {import("tool/page/model/profile.js").Store} store
 * @param {string} id
 */
function partyTable({ names }, store, id) {
  return new Table({
    id,
    label: id,
    idOf: (/** @type {Entry} */ { seconds }) => seconds,
    pick: ({ fn }) => names.keys[fn] && store.go({ tab: "functions", fn: names.keys[fn] }),
    columns: [
      { key: "name", title: "", kind: "label wrapped", cell: ({ words, isChain }) => element("div", { class: isChain && "chain" }, words) },
      { key: "seconds", title: "seconds", cell: ({ seconds }) => fixed(seconds, 3) },
      { key: "share", title: "share", cell: ({ share }) => percent(share), bar: ({ share }) => share },
    ],
  });
}

/**
 * @param {import("tool/page/model/profile.js").Profile} profile
 * @param {import("tool/page/model/profile.js").Store} store
 * @param {import("tool/page/model/data.js").Waits} waits
 */
export function waitsPanel(profile, store, waits) {
  const { data } = profile;
  const { objects, groups } = waits;
  const shareOfLife = (/** @type {Row} */ { seconds, threads }) => seconds / Math.max(seconds,
    [...threads].map((thread) => profile.clocks(store.state)[thread]).reduce((sum, each) => sum + each.running + each.queued + each.blocked, 0));
  const table = new Table({
    id: "objects",
    label: "Objects",
    idOf: (/** @type {Row} */ { object }) => object,
    pick: ({ object }) => {
      store.go({ object: String(object) });
      revealDetail(panel);
    },
    columns: [
      { key: "name", title: "waited for", kind: "label", cell: ({ object }) => element("span", { title: objects[object].name }, objects[object].name) },
      { key: "group", title: "as", cell: ({ object }) => groups[objects[object].group].split(":")[0].toLowerCase() },
      { key: "seconds", title: "seconds", cell: ({ seconds }) => fixed(seconds, 3) },
      { key: "count", title: "waits", kind: "minor", cell: (row) => countText(countOf(row)) },
      { key: "mean", title: "mean", kind: "minor", cell: (row) => durationText(row.seconds / countOf(row)) },
      {
        key: "threads",
        title: "threads",
        kind: "minor",
        cell: ({ threads }) => countText([...threads].reduce((sum, thread) => sum + (data.threads[thread].ended || 1), 0)),
      },
      { key: "share", title: "of their time", cell: (row) => percent(shareOfLife(row)), bar: shareOfLife },
    ],
  });
  const [waiters, holders] = ["waiters", "holders"].map((id) => partyTable(profile, store, id));
  const heading = element("div", { class: "heading" });
  const detail = element("div", { id: "object" }, heading, element("div", { class: "pair" }, waiters.element, holders.element));
  const panel = listAndDetail(table.element, detail, "wide");

  fill(waiters.headings[0], "waited in");
  store.watch(["from", "to", "threads", "object", "tab"], (state) => {
    if (panel.hidden) return;

    const rows = sumWaits(data, waits, profile.range(state), profile.orAll(profile.chosenThreads(state)));
    const row = rows.find(({ object }) => String(object) === state.object) || rows[0];

    table.show(rows, "In this time, these threads waited for no other.");
    detail.hidden = !row;
    if (!row) return;
    table.mark(row.object);
    fill(heading, element("h2", {}, objects[row.object].name), note(`${groups[objects[row.object].group]}.`));
    fill(holders.headings[0], objects[row.object].holders);
    waiters.show(entriesOf(row, row.waiters), "");
    holders.show(entriesOf(row, row.holders), "");
  });
  return panel;
}
