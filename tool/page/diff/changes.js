// The table of changes, and beside it one function with its callers and callees on both sides.
import { hasChanged, SIDES } from "tool/page/diff/comparison.js";
import { KERNEL_PARTS } from "tool/page/model/kernel.js";
import { element } from "tool/page/ui/dom.js";
import { countText, fixed } from "tool/page/ui/format.js";
import { nameColumn } from "tool/page/ui/names.js";
import { facts, functionPanel } from "tool/page/ui/panels.js";
import { figure } from "tool/page/ui/table.js";

/** @typedef {import("tool/page/diff/comparison.js").Change} Change */
/** @typedef {import("tool/page/diff/comparison.js").Comparison} Comparison */
/** @typedef {import("tool/page/diff/comparison.js").Data} Data */
/** @typedef {import("tool/page/diff/comparison.js").Neighbour} Neighbour */
/** @typedef {import("tool/page/ui/store.js").Store<"search" | "all" | "sort" | "fn" | "direction" | "zoom" | "width" | "callers" | "callees" | "theme">} Store */
/** @template Row @typedef {import("tool/page/ui/table.js").Column<Row>} Column */

/** @param {Change} change */
function verdictElement({ verdict }) {
  const tone = /^(more|slower|new)/.test(verdict) ? "worse" : /^(fewer|faster|gone)/.test(verdict) ? "better" : verdict === "undecided" ? verdict : "";

  return element("span", { class: `verdict ${tone}` }, verdict);
}

/**
 * @param {string} key
 * @param {string} title
 * @param {string} kind
 * @param {(change: Change) => import("tool/page/diff/comparison.js").Cell} get
 * @param {string} [hint]
 * @returns {Column<Change>}
 */
const secondsColumn = (key, title, kind, get, hint) =>
  ({ key, title, kind, hint, cell: (change) => figure(get(change).text), order: (change) => get(change).value });

/**
 * @param {Data} data
 * @returns {Column<Change>[]}
 */
function changeColumns({ functions, changes, hasStacks, hasCalls }) {
  /** @type {(Column<Change> | false)[]} */
  const columns = [
    nameColumn(functions, "function"),
    { key: "verdict", title: "verdict", cell: verdictElement, order: ({ verdict }) => verdict },
    ...SIDES.map((side) => secondsColumn(side, side === "after" ? "is now" : hasStacks ? "total s was" : "self s was", "minor", (change) => change[side])),
    secondsColumn("change", "change", "", ({ time }) => time.change, "In seconds"),
    hasStacks && secondsColumn("self", "in self", "minor", ({ self }) => self.change, "The change in its own code, if that is beyond noise"),
    ...KERNEL_PARTS.map((part) => changes.some((change) => change[part]) &&
      secondsColumn(part, `in ${part}`, "minor", (change) => ({ text: change[part], value: parseFloat(change[part]) || 0 }))),
    hasCalls && { key: "calls", title: "calls", kind: "minor", cell: ({ calls }) => calls && calls.change, order: ({ calls }) => (calls ? calls.after - calls.before : 0) },
    hasCalls && secondsColumn("from_calls", "from calls", "extra", ({ fromCalls }) => fromCalls, "The part of the change that is due to the number of calls"),
    hasCalls && secondsColumn("from_cost", "from cost", "extra", ({ fromCost }) => fromCost, "The part that is due to the cost of each call"),
  ];

  return columns.flatMap((column) => column || []);
}

/**
 * @param {Data} data
 * @param {string} title
 * @returns {Column<Neighbour>[]}
 */
function neighbourColumns({ functions, hasStacks, hasCalls }, title) {
  /** @type {Column<Neighbour>[]} */
  const columns = [{ ...nameColumn(functions, title), order: undefined }];

  for (const side of hasStacks ? SIDES : []) {
    columns.push({ key: side, title: side === "after" ? "is now" : "total s was", kind: hasCalls ? "minor" : "", cell: ({ seconds }) => fixed(seconds[side], 3) });
  }
  for (const side of hasCalls ? SIDES : []) {
    columns.push({
      key: `calls_${side}`,
      title: side === "after" ? "are now" : "calls were",
      cell: ({ calls }) => calls.before + calls.after > 0 && countText(calls[side]),
    });
  }
  return columns;
}

/**
 * @param {Data} data
 * @param {Change} change
 */
function figuresOf({ hasStacks }, { verdict, self, time, calls, fromCalls, fromCost }) {
  const pair = (/** @type {Change["time"]} */ { before, after }) => `${before.text} → ${after.text} s`;
  const seconds = (/** @type {Change["fromCalls"]} */ { text }) => text && `${text} s`;

  return facts([
    ["verdict", verdict],
    ["self", pair(self)],
    ["total", hasStacks ? pair(time) : ""],
    ["calls", calls ? `${countText(calls.before)} → ${countText(calls.after)}` : ""],
    ["from calls", seconds(fromCalls)],
    ["from cost", seconds(fromCost)],
  ]);
}

/**
 * @param {Comparison} comparison
 * @param {Store} store
 */
export function changesPanel(comparison, store) {
  const { data, names } = comparison;
  const { panel, table, detail, show } = functionPanel(names, store, { label: "Changes", columns: changeColumns(data) }, (title) => neighbourColumns(data, title));

  // A search looks at every function, so that one that did not change can be looked up.
  store.watch(["search", "all"], ({ search, all }) => {
    const hits = names.search(search);

    table.show(data.changes.filter((change) => (hits ? hits[change.fn] : all === "1" || (hasChanged(change) && !change.isRoot))),
      hits ? "The search finds no function." : "No function changed beyond noise.");
  });
  store.watch(["search", "all", "fn"], (state) => {
    const chosen = names.find(state.fn);
    const fn = chosen >= 0 || table.given.length === 0 ? chosen : table.given[0].fn;
    const change = comparison.changes.get(fn);

    table.mark(fn);
    detail.hidden = fn < 0;
    if (fn >= 0) show(fn, change ? figuresOf(data, change) : "It was left out of the comparison.", comparison.neighbours(fn));
  });
  return panel;
}
