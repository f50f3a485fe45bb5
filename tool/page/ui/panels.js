// A list beside the details of one of its rows, and the parts that details are made of.
import { element, fill } from "tool/page/ui/dom.js";
import { tagsOf } from "tool/page/ui/names.js";
import { Table } from "tool/page/ui/table.js";

/**
 * @param {HTMLElement} list
 * @param {HTMLElement} detail
 */
export const listAndDetail = (list, detail, kind = "") =>
  element("div", { class: `panel ${kind}` }, element("div", { class: "list" }, list), element("div", { class: "detail" }, detail));

/**
 * In a narrow window the details are under the list, where a change to them would go unseen.
 * @param {HTMLElement} panel
 */
export function revealDetail(panel) {
  const [list, detail] = [...panel.children].map((part) => part.getBoundingClientRect());
  const hidden = detail.top - 0.55 * window.innerHeight;

  if (detail.top >= list.bottom && hidden > 0) window.scrollBy(0, hidden);
}

/** @param {[label: string, value: string][]} pairs those without a value are left out */
export const facts = (pairs) =>
  element("dl", { class: "facts" }, ...pairs.map(([label, value]) =>
    value && element("div", {}, element("dt", {}, label), element("dd", {}, value))));

/** @param {import("tool/page/ui/names.js").Name} fn */
function functionHeading(fn) {
  const place = fn.file && (fn.line ? `${fn.file}:${fn.line}` : fn.file);

  return element("div", { class: "heading" },
    element("h2", {}, fn.name, ...tagsOf(fn).map((tag) => element("span", { class: "tag" }, tag))),
    fn.full && element("details", {}, element("summary", {}, element("code", {}, fn.full))),
    place && element("p", { class: "note" }, place));
}

/**
 * The table of functions, and beside it one function with its callers and callees.
 * @template {{fn: number}} Row
 * @template {{fn: number}} Neighbour
 * @param {import("tool/page/ui/names.js").Names} names
 * @param {import("tool/page/ui/store.js").Store<any>} store with fn, sort, callers and callees
 * @param {{label: string, columns: import("tool/page/ui/table.js").Column<Row>[]}} list
 * @param {(title: string) => import("tool/page/ui/table.js").Column<Neighbour>[]} neighbourColumns
 */
export function functionPanel(names, store, list, neighbourColumns) {
  const idOf = (/** @type {{fn: number}} */ { fn }) => fn;
  const choose = (/** @type {{fn: number}} */ { fn }) => store.go({ fn: names.keys[fn] });
  const pick = (/** @type {Row} */ row) => {
    choose(row);
    revealDetail(panel);
  };
  const table = new Table({ ...list, id: "functions", idOf, pick, sort: [store, "sort"] });
  const [callers, callees] = [["called by", "callers"], ["calls to", "callees"]].map(([label, key]) =>
    new Table({ id: key, label, columns: neighbourColumns(label), idOf, pick: choose, sort: [store, key] }));
  const heading = element("div");
  const detail = element("div", { id: "function" }, heading, element("div", { class: "pair" }, callers.element, callees.element));
  const panel = listAndDetail(table.element, detail, "wide");

  /** @type {(fn: number, figures: Node | string, neighbours: Record<"callers" | "callees", Neighbour[]>) => void} */
  const show = (fn, figures, neighbours) => {
    fill(heading, functionHeading(names.all[fn]), figures);
    callers.show(neighbours.callers, "No callers were seen.");
    callees.show(neighbours.callees, "No callees were seen.");
  };

  store.watch(["search"], () => (table.element.scrollTop = 0));
  return { panel, table, detail, callers, callees, show };
}
