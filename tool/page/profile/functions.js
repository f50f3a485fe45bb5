// The table of functions, and beside it one function with its callers, callees and source.
import { FILTERS } from "tool/page/model/profile.js";
import { callsOf, figureColumns, kernelOf, perCallOf, timeOf } from "tool/page/profile/cells.js";
import { sourceView } from "tool/page/profile/source.js";
import { fixed } from "tool/page/ui/format.js";
import { facts, functionPanel } from "tool/page/ui/panels.js";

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
  const modes = summary.totalModes(fn);
  const ofTotal = (/** @type {import("tool/page/model/kernel.js").KernelPart} */ part) =>
    (modes.unknown === 0 && modes.shows(part, summary.data.rules)
      ? `${kernelOf(summary, modes, part)} s (${fixed((100 * modes[part].seconds) / total.seconds, 0)}% of total)` : "");

  return facts([
    ["self", timeOf(summary, self)],
    ["inlined code", inlined > 0.5 ? `${fixed(100 * inlined, 0)}% of self` : ""],
    ["total", hasStacks ? timeOf(summary, total) : ""],
    ["in the kernel", ofTotal("kernel")],
    ["in page faults", ofTotal("faults")],
    ["calls", callsOf(row)],
    ["self/call", perCallOf(summary, row, "self")],
    ["total/call", hasStacks ? perCallOf(summary, row, "total") : ""],
  ]);
}

/**
 * @param {Profile} profile
 * @param {Store} store
 */
export function functionsPanel(profile, store) {
  const { data, names } = profile;
  const columnsOf = (/** @type {string} */ title, /** @type {"self" | "total"} */ ofModes) =>
    figureColumns(data, () => profile.summary(store.state), title, ofModes);
  // A gmon.out does not say under which caller the time was spent.
  const wanted = data.hasStacks ? /name|total|call|kernel|faults/ : /name|calls/;
  const { panel, table, detail, callers, callees, show } = functionPanel(names, store, { label: "Functions", columns: columnsOf("function", "self") },
    (title) => columnsOf(title, "total").filter(({ key }) => wanted.test(key)));
  const source = sourceView(profile);

  detail.append(source.element);
  store.watch([...FILTERS, "search", "fn", "tab"], (state) => {
    const fn = profile.shownFunction(state);
    const summary = profile.summary(state);

    detail.hidden = fn < 0;
    if (fn < 0 || panel.hidden) return;

    const hadFocus = detail.contains(document.activeElement);
    const isHidden = data.functions[fn].isInlined && !summary.code.hasInlines;

    show(fn, isHidden ? "Its time is in its callers while inlined code is switched off." : figuresOf(summary, summary.row(fn)), summary.neighbours(fn));
    source.show(summary, fn);
    // The row that was chosen is gone, and the keyboard would start again from the top.
    if (hadFocus && !detail.contains(document.activeElement) && !callers.focus()) callees.focus();
  });
  store.watch([...FILTERS, "search"], (state) => {
    const hits = profile.hits(state.search);
    const { rows } = profile.summary(state);

    table.show(rows.filter(({ fn }) => !hits || hits[fn]),
      rows.length > 0 ? "The search finds no function." : "There are no samples or calls in these threads and this time.");
  });
  store.watch([...FILTERS, "search", "fn"], (state) => table.mark(profile.shownFunction(state)));
  return panel;
}
