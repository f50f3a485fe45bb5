// A function's source, with the time and the calls of each line.
import { KERNEL_PARTS } from "tool/page/model/kernel.js";
import { areNamesakes, emptyLine, linesOf } from "tool/page/model/lines.js";
import { callsOf, kernelOf, secondsOf } from "tool/page/profile/cells.js";
import { element, fill, note } from "tool/page/ui/dom.js";
import { counted } from "tool/page/ui/format.js";
import { figure } from "tool/page/ui/table.js";

/** @typedef {import("tool/page/model/lines.js").Line} Line */
/** @typedef {import("tool/page/model/summary.js").Summary} Summary */

/** @typedef {{title: string, kind?: string, cell: (summary: Summary, line: Line) => import("tool/page/ui/dom.js").Child}} Column */

const MOST_INLINED = 8;

/** @param {Line} line */
const hasFigures = ({ total, calls }) => total.seconds > 0 || calls > 0;

/**
 * @param {Line[]} lines of one file
 * @param {Record<number, string>} texts
 * @param {number} first the line on which the function begins, if that is in this file; or else 0
 * @param {Summary["data"]["rules"]} rules
 * @returns {Line[]} in order, with the lines around them that have a text and are not another function's
 */
function withContext(lines, texts, first, { linesBefore, linesAfter }) {
  const all = new Map(lines.map((line) => [line.number, line]));

  for (const { fn, file, number } of lines.filter((line) => line.number > 0)) {
    const start = first > 0 && number >= first ? Math.max(first, number - linesBefore) : number - linesAfter;

    for (let near = start; near <= number + linesAfter; near++) {
      if (near in texts && !all.has(near)) all.set(near, emptyLine(fn, file, near));
      if (near >= number && /^}/.test(texts[near])) break;
    }
  }
  return [...all.values()].sort((a, b) => a.number - b.number);
}

/**
 * @param {import("tool/page/model/data.js").Data} data
 * @param {Line["modes"]} ofFunction
 * @returns {Column[]} as gmon annotate has them
 */
function columnsOf({ hasStacks, hasWaiting, calls, rules }, ofFunction) {
  /** @type {(title: string, kind: string, timeOf: (line: Line) => Line["self"]) => Column} */
  const seconds = (title, kind, timeOf) =>
    ({ title, kind, cell: (summary, line) => timeOf(line).seconds > 0 && figure(secondsOf(summary, timeOf(line))) });

  return [
    seconds("self s", hasStacks ? "minor" : "", ({ self }) => self),
    hasStacks && seconds("total s", "", ({ total }) => total),
    hasWaiting && seconds("of it waiting", "minor", ({ total, modes: { waiting } }) => ({ seconds: waiting, variance: (total.variance * waiting) / total.seconds })),
    ...KERNEL_PARTS.map((part) => ofFunction.shows(part, rules) && {
      title: `of it ${part}`,
      kind: "minor",
      cell: (/** @type {Summary} */ summary, /** @type {Line} */ { modes }) => figure(kernelOf(summary, modes, part)),
    }),
    calls.count.length > 0 && { title: "calls made", cell: (/** @type {Summary} */ _, /** @type {Line} */ line) => callsOf(line) },
  ].flatMap((column) => column || []);
}

/**
 * @param {Summary} summary
 * @param {number} fn the one that is shown
 * @param {Line[]} lines of one function in one file
 * @param {Line} hottest
 * @param {Column[]} columns
 */
function fileRows(summary, fn, lines, hottest, columns) {
  const { functions, files } = summary.data;
  const { path, lines: texts = {}, error, isNewer } = files[lines[0].file];
  const definition = functions[lines[0].fn];
  const doubt = error ? `cannot be read: ${error}; export with --source-dir` : isNewer && "is newer than the program, so its lines may have moved";
  const role = !areNamesakes(definition, functions[fn]) ? "inlined here" : definition.isInlined ? "where it is inlined" : "where it is not inlined";

  return element("tbody", { class: lines[0].fn !== fn && "inlined" },
    element("tr", { class: "file" }, element("th", { colspan: columns.length + 2, scope: "rowgroup", title: path },
      path ? path.slice(path.lastIndexOf("/") + 1) : "code without lines", lines[0].fn !== fn && `: ${definition.name}, ${role}`,
      doubt && element("em", {}, ` ${doubt}`))),
    ...withContext(lines, texts, (definition.file === path && definition.line) || 0, summary.data.rules).map((line, i, all) =>
      element("tr", {
        class: [line === hottest && "hottest", i > 0 && line.number in texts && all[i - 1].number + 1 < line.number && "after-gap"].filter(Boolean).join(" "),
        style: `--heat: ${line.total.seconds / hottest.total.seconds || 0}`,
      },
      ...columns.map(({ kind, cell }) => element("td", { class: kind }, cell(summary, line))),
      element("td", { class: "faint" }, line.number > 0 && String(line.number)),
      element("td", { class: "code" }, texts[line.number]))));
}

/**
 * @param {Summary["data"]} data
 * @param {number} fn
 * @param {Line[]} lines the hottest first
 * @returns {{groups: Line[][], leftOut: number}} by function and file: FN, its namesake, and the inlined code that took most time
 */
function arrange({ functions }, fn, lines) {
  const isOwn = (/** @type {number} */ other) => other === fn || areNamesakes(functions[other], functions[fn]);
  const others = [...new Set(lines.filter(hasFigures).map((line) => line.fn))].filter((other) => other !== fn);
  const inlined = others.filter((other) => !isOwn(other));
  const groups = [fn, ...others.filter(isOwn), ...inlined.slice(0, MOST_INLINED)].flatMap((each) => {
    const own = lines.filter((line) => line.fn === each);

    return [...new Set(own.map(({ file }) => file))].map((file) => own.filter((line) => line.file === file));
  });

  return { groups, leftOut: inlined.length - MOST_INLINED };
}

/** @param {import("tool/page/model/profile.js").Profile} profile */
export function sourceView({ data }) {
  const box = element("div", { id: "source", class: "table", tabindex: 0, role: "region", "aria-label": "Source" });
  let shown = -1;

  /**
   * @param {Summary} summary
   * @param {number} fn
   */
  function show(summary, fn) {
    const lines = linesOf(summary, fn).filter((line) => hasFigures(line) || line.number in (data.files[line.file].lines || {}))
      .sort((a, b) => b.total.seconds - a.total.seconds || b.calls - a.calls);
    const { groups, leftOut } = arrange(data, fn, lines);
    const columns = columnsOf(data, summary.totalModes(fn));
    const { scrollTop } = box;

    if (!groups.flat().some(({ number }) => number > 0)) {
      fill(box, lines.length > 0 && note("No source lines: this code was built without -g, or its debug file was not found."));
      return;
    }
    fill(box, element("table", { "aria-label": "Source lines" },
      element("thead", {}, element("tr", {},
        ...columns.map(({ title, kind }) => element("th", { scope: "col", class: kind }, title)),
        element("th", { scope: "col" }, "line"),
        element("th", { scope: "col", class: "code" }, data.hasSource ? "source" : "source (left out of this page)"))),
      ...groups.map((group) => fileRows(summary, fn, group, groups[0][0], columns))),
    leftOut > 0 && note(`And ${counted(leftOut, "more inlined function")}; switch on inlined code to list them all.`));

    const hottest = /** @type {HTMLElement} */ (box.querySelector(".hottest"));

    box.scrollTop = fn === shown ? scrollTop : hottest.offsetTop - box.clientHeight / 2;
    shown = fn;
  }

  return { element: box, show };
}
