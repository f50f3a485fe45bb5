// The table of functions, and beside it one function with its callers, callees and source.
import { FILTERS } from "tool/page/model/profile.js";
import { callsOf, figureColumns, perCallOf, timeOf } from "tool/page/profile/cells.js";
import { sourceView } from "tool/page/profile/source.js";
import { element, fill } from "tool/page/ui/dom.js";
import { fixed } from "tool/page/ui/format.js";
import { facts, functionHeading, listAndDetail, revealDetail } from "tool/page/ui/panels.js";
import { Table } from "tool/page/ui/table.js";

/** @typedef {import("tool/page/model/profile.js").Profile} Profile */
/** @typedef {import("tool/page/model/profile.js").Store} Store */
/** @typedef {import("tool/page/model/summary.js").Row} Row */

/**
 * @param {import("tool/page/model/summary.js").Summary} summary
 * @param {Row} row
 */
function figuresOf(summary, row) {
  const { fn, self, total } = row;
  const { hasStacks } = summary.data;
  const inlined = summary.inlinedShare(fn);

  return facts([
    ["self", timeOf(summary, self)],
    ["inlined code", inlined > 0.5 ? `${fixed(100 * inlined, 0)}% of self` : ""],
    ["total", hasStacks ? timeOf(summary, total) : ""],
    ["calls", callsOf(row)],
    ["self/call", perCallOf(summary, row, "self")],
    ["total/call", hasStacks ? perCallOf(summary, row, "total") : ""],
  ]);
}

/**
 * @param {Profile} profile
 * @param {Store} store
 */
function functionDetail(profile, store) {
  const { data, names } = profile;
  // A gmon.out does not say under which caller the time was spent.
  const wanted = data.hasStacks ? /name|total|call/ : /name|calls/;
  const [callers, callees] = ["called by", "calls to"].map((title) => new Table({
    label: title,
    columns: figureColumns(data, () => profile.summary(store.state), title).filter(({ key }) => wanted.test(key)),
    idOf: (/** @type {Row} */ row) => row.fn,
    pick: (row) => store.go({ fn: names.keys[row.fn] }),
  }));
  const heading = element("div");
  const source = sourceView(profile);
  const detail = element("div", { id: "function" }, heading, callers.element, callees.element, source.element);

  callers.element.id = "callers";
  callees.element.id = "callees";
  store.watch([...FILTERS, "search", "fn", "tab"], (state) => {
    const fn = profile.shownFunction(state);
    const summary = profile.summary(state);

    detail.hidden = fn < 0;
    if (fn < 0 || state.tab === "threads") return;

    const neighbours = summary.neighbours(fn);
    const hadFocus = detail.contains(document.activeElement);
    const isHidden = data.functions[fn].isInlined && !summary.code.hasInlines;

    fill(heading, functionHeading(data.functions[fn]),
      isHidden ? "Its time is in its callers while inlined code is switched off." : figuresOf(summary, summary.row(fn)));
    callers.show(neighbours.callers, "No callers were seen.");
    callees.show(neighbours.callees, "No callees were seen.");
    source.show(summary, fn);
    // The row that was chosen is gone, and the keyboard would start again from the top.
    if (hadFocus && !detail.contains(document.activeElement) && !callers.focus()) callees.focus();
  });
  return detail;
}

/**
 * @param {Profile} profile
 * @param {Store} store
 */
export function functionsPanel(profile, store) {
  const table = new Table({
    label: "Functions",
    columns: figureColumns(profile.data, () => profile.summary(store.state), "function"),
    idOf: (/** @type {Row} */ row) => row.fn,
    pick: (row) => {
      store.go({ fn: profile.names.keys[row.fn] });
      revealDetail(panel);
    },
    sort: (sort) => store.go({ sort }),
  });
  const panel = listAndDetail(table.element, functionDetail(profile, store));

  table.element.id = "functions";
  store.watch([...FILTERS, "search", "sort"], (state) => {
    const hits = profile.hits(state.search);
    const { rows } = profile.summary(state);

    table.show(rows.filter(({ fn }) => !hits || hits[fn]),
      rows.length > 0 ? "The search finds no function." : "There are no samples or calls in these threads and this time.", state.sort);
  });
  store.watch([...FILTERS, "search", "fn"], (state) => table.mark(profile.shownFunction(state)));
  return panel;
}
