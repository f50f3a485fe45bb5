// The part of a profile that the reader has chosen: some threads, in a range of time.
import { isInPart, KERNEL_PARTS } from "tool/page/model/kernel.js";
import { NS, rank } from "tool/page/model/schedule.js";

/** @typedef {import("tool/page/model/data.js").Data} Data */
/** @typedef {import("tool/page/model/data.js").Range} Range */

/**
 * @typedef {object} Filter
 * @property {Range} range
 * @property {Uint8Array} takesCalls by thread
 * @property {Uint8Array} takesSamples the same, but for idle threads that are left out
 * @property {string} time "running", "waiting", "kernel", "faults", or empty for all
 */

/**
 * @typedef {object} Part
 * @property {Int32Array} samples the positions of those that it has
 * @property {Float64Array} seconds by sample: its share
 * @property {Float64Array} variance the same
 * @property {Float64Array} counts by arc
 * @property {Float64Array} misplaced by arc: the calls that may be on the wrong side of an edge
 * @property {Map<number, number>[]} cuts by arc, and then by thread that has its calls: how many may have been cut through
 */

/** @param {Range} range */
const nanosecondsOf = ({ from, to }) => [from, to].map((seconds) => Math.trunc(seconds * NS));

/**
 * @param {Data} data
 * @param {Range} range
 * @returns {number[][][]} by thread: the starts and ends of what the page has of RANGE, in nanoseconds
 */
export function stretchesIn(data, range) {
  const [first, last] = nanosecondsOf(range);
  const cut = (/** @type {Range[]} */ stretches) => stretches
    .map(({ from, to }) => [Math.max(first, Math.round(from * NS)), Math.min(last, Math.round(to * NS))]).filter(([from, to]) => to > from);
  const shared = cut(data.stretches);

  return data.threads.map(({ stretches }) => (stretches ? cut(stretches) : shared));
}

/**
 * @param {number[][]} stretches
 * @param {number} start
 * @param {number} end
 */
export function timeIn(stretches, start, end) {
  let ns = 0;

  for (let i = rank(stretches.length, (at) => stretches[at][0], end) - 1; i >= 0 && stretches[i][1] > start; i--) {
    ns += Math.min(stretches[i][1], end) - Math.max(stretches[i][0], start);
  }
  return ns;
}

/**
 * @param {number[][]} stretches
 * @param {number} start
 * @param {number} length
 */
export const shareIn = (stretches, start, length) => timeIn(stretches, start, start + (length || 1)) / (length || 1);

/**
 * @param {Data} data
 * @param {Range} range
 * @param {Record<"thread" | "start" | "length", number[]>} slices
 * @returns {Float64Array} by slice: how much of the amounts that the page has of it are in RANGE
 */
export function sharesOfSlices(data, range, { thread, start, length } = data.slices) {
  if (range.from === -Infinity && range.to === Infinity) return new Float64Array(start.length).fill(1);

  const [part, all] = [range, { from: -Infinity, to: Infinity }].map((each) => stretchesIn(data, each));

  return Float64Array.from(thread, (of, i) => shareIn(part[of], start[i], length[i]) / shareIn(all[of], start[i], length[i]) || 0);
}

/**
 * As in tool/model/range.c, a slice's calls are taken whole if its middle is in the range.
 * @param {Data} data
 * @param {Range} range
 * @returns {Uint8Array} by slice
 */
function takenSlices({ slices: { start, length } }, range) {
  const [first, last] = nanosecondsOf(range);
  const isTaken = new Uint8Array(start.length);

  for (let slice = 0; slice < start.length; slice++) {
    const middle = start[slice] + Math.floor(length[slice] / 2);

    isTaken[slice] = Number(middle >= first && middle < last);
  }
  return isTaken;
}

/**
 * The most seconds that one slice with samples or calls has on the wrong side of an edge of the range.
 * @param {Data} data
 * @param {Filter} filter
 */
export function edgeError(data, { range, takesCalls }) {
  const { slices: { thread, start, length }, samples, calls } = data;
  const isTaken = takenSlices(data, range);
  const hasAmounts = new Uint8Array(start.length);
  let worst = 0;

  for (const column of [samples.slice, calls.slice]) for (let i = 0; i < column.length; i++) hasAmounts[column[i]] = 1;
  for (let slice = 0; slice < start.length; slice++) {
    const inside = Math.max(0, Math.min(start[slice] + length[slice], range.to * NS) - Math.max(start[slice], range.from * NS));

    if (hasAmounts[slice] && takesCalls[thread[slice]]) worst = Math.max(worst, isTaken[slice] ? length[slice] - inside : inside);
  }
  return Math.round(worst) / NS;
}

/**
 * @param {Data} data
 * @param {Filter} filter
 * @returns {Part}
 */
export function makePart(data, { range, takesCalls, takesSamples, time }) {
  const { samples, calls, slices: { thread } } = data;
  const isTaken = takenSlices(data, range);
  const shares = sharesOfSlices(data, range);
  const [seconds, variance] = [samples.seconds, samples.variance].map((column) => Float64Array.from(column));
  const taken = new Int32Array(samples.frame.length);
  const counts = new Float64Array(data.arcs.caller.length);
  const misplaced = new Float64Array(counts.length);
  /** @type {Part["cuts"]} */
  const cuts = [];
  const isWhole = range.from === -Infinity && range.to === Infinity;
  const all = stretchesIn(data, { from: -Infinity, to: Infinity });
  const exported = thread.map((of, slice) => shareIn(all[of], data.slices.start[slice], data.slices.length[slice]));
  const takesState = [time !== "waiting", time !== "running"];
  const takesAnyMode = !KERNEL_PARTS.some((part) => part === time);
  let count = 0;

  for (let i = 0; i < samples.frame.length; i++) {
    const slice = samples.slice[i];

    seconds[i] *= shares[slice];
    variance[i] *= shares[slice];
    if (shares[slice] > 0 && takesSamples[thread[slice]] && takesState[samples.waiting[i]] && (takesAnyMode || isInPart(time, samples.mode[i]))) {
      taken[count++] = i;
    }
  }
  for (let i = 0; i < calls.arc.length; i++) {
    const [slice, arc] = [calls.slice[i], calls.arc[i]];
    const threadCuts = Math.max(calls.cuts[thread[slice]], isWhole ? 0 : 2);

    if (!takesCalls[thread[slice]]) continue;
    counts[arc] += isTaken[slice] * calls.count[i];
    misplaced[arc] += Math.abs(isTaken[slice] - shares[slice] * exported[slice]) * calls.count[i];
    if (isTaken[slice] && threadCuts > 0) cuts[arc] = (cuts[arc] || new Map()).set(thread[slice], threadCuts);
  }
  return { samples: taken.subarray(0, count), seconds, variance, counts, misplaced, cuts };
}
