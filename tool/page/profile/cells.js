// The columns that the tables of functions, callers and lines have in common.
import { KERNEL_PARTS } from "tool/page/model/kernel.js";
import { countText, intervalDurationText, intervalText, shareText, valueText } from "tool/page/ui/format.js";
import { nameColumn } from "tool/page/ui/names.js";
import { figure } from "tool/page/ui/table.js";

/** @typedef {import("tool/page/model/summary.js").Summary} Summary */
/** @typedef {import("tool/page/model/summary.js").Row} Row */
/** @typedef {import("tool/page/model/summary.js").Time} Time */
/** @typedef {import("tool/page/ui/table.js").Column<Row>} Column */

const HINTS = {
  self: "Seconds in the function's own code",
  total: "Seconds in the function and in all that it called",
  kernel: "The part of the time to the left that was in the kernel",
  faults: "The part of that which was in page faults",
};

/**
 * As interval_bounded_text() in tool/figures/interval.c.
 * @param {(value: number, error: number) => string} text
 * @param {number} value
 * @param {number} error
 */
const bounded = (text, value, error, suspected = 0) => (suspected > value * (1 + 5e-10) ? text(0, value + error) : text(value, error));

/**
 * @param {Summary} summary
 * @param {Time} time
 */
export const secondsOf = (summary, time) => bounded(intervalText, time.seconds, summary.error(time), time.suspected);

/**
 * @param {Summary} summary
 * @param {Time} time
 */
export const shareOf = (summary, time, whole = summary.whole) => shareText(time.seconds, summary.error(time), whole.seconds);

/**
 * As in "1.2 ±0.1 s (40%)".
 * @param {Summary} summary
 * @param {Time} time
 */
export const timeOf = (summary, time) =>
  `${secondsOf(summary, time)} s${time.seconds > 0 ? ` (${shareOf(summary, time)})` : ""}`;

/**
 * @param {Summary} summary
 * @param {Row["modes"]} modes
 * @param {import("tool/page/model/kernel.js").KernelPart} part
 */
export const kernelOf = (summary, modes, part, text = intervalText) =>
  (modes.unknown > 0 ? "?" : modes[part].seconds > 0 ? text(modes[part].seconds, summary.kernelError(modes[part])) : "");

/** @param {{calls: number, isInexact?: boolean}} row */
export const callsOf = ({ calls, isInexact }) => (calls > 0 ? `${isInexact ? "≥" : ""}${countText(calls)}` : "");

/** @param {Row} row */
const exactCalls = ({ calls, unsureCalls = 0, isInexact }) => (isInexact || calls <= 2 * unsureCalls ? 0 : calls);

/**
 * The part of a time that is to be divided by the calls.
 * @param {Time} time
 */
function inCalls({ seconds, variance, suspected, inherited = { seconds: 0, variance: 0 } }) {
  const hasAny = seconds - inherited.seconds > 1e-9;

  return { seconds: hasAny ? seconds - inherited.seconds : 0, variance: hasAny ? variance - inherited.variance : 0, suspected };
}

/**
 * @param {Summary} summary
 * @param {Row} row
 * @param {"self" | "total"} kind
 */
export function perCallOf(summary, row, kind) {
  const { calls, unsureCalls = 0 } = row;
  const time = inCalls(row[kind]);
  const error = (summary.error(time) + time.seconds * unsureCalls / calls) / (calls - unsureCalls);

  return exactCalls(row) > 0 ? bounded(intervalDurationText, time.seconds / calls, error, (time.suspected || 0) / calls) : "";
}

/**
 * @param {import("tool/page/model/data.js").Data} data
 * @param {() => Summary} current
 * @param {string} title of the names' column
 * @param {"self" | "total"} ofModes the time that the rows' modes are of
 * @returns {Column[]} those that the profile has figures for
 */
export function figureColumns(data, current, title, ofModes) {
  /** @type {("self" | "total")[]} */
  const kinds = data.hasStacks ? ["self", "total"] : ["self"];
  /** @type {Column[]} */
  const columns = [nameColumn(data.functions, title)];

  for (const kind of kinds) {
    columns.push({
      key: kind,
      title: `${kind} s`,
      hint: HINTS[kind],
      kind: "minor",
      cell: (row) => figure(secondsOf(current(), row[kind])),
      order: (row) => row[kind].seconds,
    }, {
      key: `${kind}_share`,
      title: `${kind} %`,
      hint: `${HINTS[kind]}, as a share of the chosen threads and time`,
      kind: "share",
      cell: (row) => shareOf(current(), row[kind]),
      bar: (row) => row[kind].seconds / current().whole.seconds,
      order: (row) => row[kind].seconds,
    });
    if (kind === "self" && data.hasWaiting) {
      columns.push({
        key: "waiting",
        title: "waiting",
        hint: "The part of the self time that was not on a CPU",
        kind: "minor",
        cell: (row) => row.modes.waiting > 0 && valueText(row.modes.waiting, current().error(row.self)),
        order: (row) => row.modes.waiting,
      });
    }
    for (const part of kind === ofModes ? KERNEL_PARTS : []) {
      columns.push({
        key: part,
        title: part,
        hint: HINTS[part],
        kind: "minor",
        isShown: () => current().modes.shows(part, data.rules),
        cell: ({ modes }) => kernelOf(current(), modes, part, valueText),
        order: ({ modes }) => modes[part].seconds,
      });
    }
  }
  if (data.calls.count.length === 0) return columns;
  columns.push({ key: "calls", title: "calls", cell: callsOf, order: ({ calls }) => calls });
  for (const kind of kinds) {
    columns.push({
      key: `${kind}_per_call`,
      title: `${kind}/call`,
      hint: `${HINTS[kind]}, for each call`,
      kind: kind === kinds[kinds.length - 1] ? "minor" : "extra",
      cell: (row) => figure(perCallOf(current(), row, kind)),
      order: (row) => (exactCalls(row) > 0 ? inCalls(row[kind]).seconds / row.calls : -1),
    });
  }
  return columns;
}
