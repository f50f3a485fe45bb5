// The table of changes, and beside it one function with its callers and callees on both sides.
import { hasChanged, SIDES } from "tool/page/diff/comparison.js";
import { callsChangeText, differenceText, meanText, verdictText } from "tool/page/diff/words.js";
import { element, fill } from "tool/page/ui/dom.js";
import { countText, fixed } from "tool/page/ui/format.js";
import { nameElement } from "tool/page/ui/names.js";
import { facts, functionHeading, listAndDetail, revealDetail } from "tool/page/ui/panels.js";
import { figure, Table } from "tool/page/ui/table.js";

/** @typedef {import("tool/page/diff/comparison.js").Change} Change */
/** @typedef {import("tool/page/diff/comparison.js").Comparison} Comparison */
/** @typedef {import("tool/page/diff/comparison.js").Data} Data */
/** @typedef {import("tool/page/diff/comparison.js").Neighbour} Neighbour */
/** @typedef {import("tool/page/ui/store.js").Store<"search" | "all" | "sort" | "fn" | "direction" | "zoom" | "width">} Store */
/** @template Row @typedef {import("tool/page/ui/table.js").Column<Row>} Column */

/** @param {Change} change */
function verdictElement(change) {
  const tone = /^(more|slower|new)/.test(change.verdict) ? "worse" : change.verdict === "same" ? "" : "better";

  return element("span", { class: `verdict ${tone}` }, verdictText(change));
}

/** @param {Change} change */
const splitOf = ({ time, fromCalls, fromCost }) => (time.change.value === 0 ? {} : { fromCalls, fromCost });

/**
 * @param {string} key
 * @param {string} title
 * @param {string} kind
 * @param {string} hint
 * @param {(change: Change) => import("tool/page/diff/comparison.js").Estimate | undefined} get
 * @returns {Column<Change>}
 */
const differenceColumn = (key, title, kind, hint, get) =>
  ({ key, title, kind, hint, cell: (change) => figure(differenceText(get(change))), order: (change) => (get(change) || { value: 0 }).value });

/**
 * @param {Data} data
 * @returns {Column<Change>[]}
 */
function changeColumns({ functions, hasStacks, hasCalls }) {
  /** @type {(Column<Change> | false)[]} */
  const columns = [
    { key: "name", title: "function", kind: "label", cell: ({ fn }) => nameElement(functions[fn]), order: ({ fn }) => functions[fn].name },
    { key: "verdict", title: "verdict", cell: verdictElement, order: verdictText },
    ...SIDES.map((side) => ({
      key: side,
      title: side === "after" ? "is now" : hasStacks ? "total s was" : "self s was",
      kind: "minor",
      cell: (/** @type {Change} */ { time }) => figure(meanText(time[side])),
      order: (/** @type {Change} */ { time }) => time[side].value,
    })),
    differenceColumn("change", "change", "", "In seconds", ({ time }) => time.change),
    hasStacks && differenceColumn("self", "in self", "minor", "The change in its own code, if that is beyond noise",
      ({ self, hasSelfChanged }) => (hasSelfChanged ? self.change : undefined)),
    hasCalls && { key: "calls", title: "calls", kind: "minor", cell: ({ calls }) => callsChangeText(calls), order: ({ calls }) => (calls ? calls.after - calls.before : 0) },
    hasCalls && differenceColumn("from_calls", "from calls", "extra", "The part of the change that is due to the number of calls", (change) => splitOf(change).fromCalls),
    hasCalls && differenceColumn("from_cost", "from cost", "extra", "The part that is due to the cost of each call", (change) => splitOf(change).fromCost),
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
  const columns = [{ key: "name", title, kind: "label", cell: ({ fn }) => nameElement(functions[fn]) }];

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
function figuresOf({ hasStacks }, change) {
  const { self, time, calls } = change;
  const pair = (/** @type {Change["time"]} */ { before, after }) => `${meanText(before)} → ${meanText(after)} s`;
  const seconds = (/** @type {Change["fromCalls"]} */ part) => differenceText(part) && `${differenceText(part)} s`;

  return facts([
    ["verdict", verdictText(change)],
    ["self", pair(self)],
    ["total", hasStacks ? pair(time) : ""],
    ["calls", calls && calls.before + calls.after > 0 ? `${countText(calls.before)} → ${countText(calls.after)}` : ""],
    ["from calls", seconds(splitOf(change).fromCalls)],
    ["from cost", seconds(splitOf(change).fromCost)],
  ]);
}

/**
 * @param {Comparison} comparison
 * @param {Store} store
 */
export function changesPanel(comparison, store) {
  const { data, names } = comparison;
  const choose = (/** @type {{fn: number}} */ { fn }) => store.go({ fn: names.keys[fn] });
  const table = new Table({
    label: "Changes",
    columns: changeColumns(data),
    idOf: ({ fn }) => fn,
    pick: (change) => {
      choose(change);
      revealDetail(panel);
    },
    sort: (sort) => store.go({ sort }),
  });
  const [callers, callees] = ["called by", "calls to"].map((title) =>
    new Table({ label: title, columns: neighbourColumns(data, title), idOf: ({ fn }) => fn, pick: choose }));
  const heading = element("div");
  const detail = element("div", { id: "function" }, heading, callers.element, callees.element);
  const panel = listAndDetail(table.element, detail);

  table.element.id = "functions";
  callers.element.id = "callers";
  callees.element.id = "callees";
  // A search looks at every function, so that one that did not change can be looked up.
  store.watch(["search", "all", "sort"], ({ search, all, sort }) => {
    const hits = names.search(search);

    table.show(data.changes.filter((change) => (hits ? hits[change.fn] : all === "1" || (hasChanged(change) && !change.isRoot))),
      hits ? "The search finds no function." : "No function changed beyond noise.", sort);
  });
  store.watch(["search", "all", "fn"], (state) => {
    const chosen = names.find(state.fn);
    const fn = chosen >= 0 || table.given.length === 0 ? chosen : table.given[0].fn;
    const change = comparison.changes.get(fn);

    table.mark(fn);
    detail.hidden = fn < 0;
    if (fn < 0) return;

    const neighbours = comparison.neighbours(fn);

    fill(heading, functionHeading(data.functions[fn]), change ? figuresOf(data, change) : "It was left out of the comparison.");
    callers.show(neighbours.callers, "No callers were seen.");
    callees.show(neighbours.callees, "No callees were seen.");
  });
  return panel;
}
