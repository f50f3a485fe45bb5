// The data of a comparison's page, which comparison.c writes, and sums over it.
import { sumEdges, sumUp, TreeBuilder } from "tool/page/stacks/tree.js";
import { Names } from "tool/page/ui/names.js";

/** @typedef {"before" | "after"} Side */
/** @typedef {{value: number, text: string}} Cell the table sorts by VALUE; TEXT may be empty */
/** @typedef {Record<Side | "change", Cell>} Pair */

/**
 * One function.  TIME is total time, or self time if there are no stacks.
 * @typedef {object} Change
 * @property {number} fn
 * @property {Pair} self
 * @property {Pair} time
 * @property {Cell} before TIME, as the table shows it
 * @property {Cell} after
 * @property {Record<Side, number> & {change: string}} [calls] if it has any, and they were counted in every run
 * @property {Cell} fromCalls the parts of the change in TIME
 * @property {Cell} fromCost
 * @property {string} kernel the change in that part of TIME, if it is beyond noise; or empty
 * @property {string} faults
 * @property {string} verdict
 * @property {boolean} isRoot it only stands for the whole run, as _start does
 */

/**
 * With several runs a side, each figure is their mean.  The words are from tool/diff/words.c.
 * @typedef {object} Data
 * @property {string[]} selection
 * @property {string[]} warnings
 * @property {string} before the name of that side
 * @property {string} after
 * @property {string[]} runs sentences on the runs and their noise
 * @property {string[]} whole sentences on the whole run
 * @property {string} verdict on the whole run
 * @property {{outcome: string, reason: string, failures: string[]}} [gate] the result of --fail-over
 * @property {boolean} hasStacks
 * @property {boolean} hasCalls
 * @property {boolean} showsAll
 * @property {number} noise between runs, as a share; measured if there are more than two
 * @property {number} sample the seconds that one sample adds to a mean
 * @property {import("tool/page/ui/names.js").Name[]} functions
 * @property {Change[]} changes in the order of --sort
 * @property {{parent: number[], fn: number[]} & Record<Side, number[]>} nodes with their self seconds
 * @property {{caller: number[], callee: number[]} & Record<Side, number[]>} arcs with their calls
 */

/** @typedef {{fn: number, seconds: Record<Side, number>, calls: Record<Side, number>}} Neighbour */

/** @type {Side[]} */
export const SIDES = ["before", "after"];

/** @param {Change} change */
export const hasChanged = ({ verdict }) => verdict !== "same";

export class Comparison {
  /** @param {Data} data */
  constructor(data) {
    const { nodes } = data;
    const builder = new TreeBuilder(nodes.fn.length);
    const places = new Int32Array(nodes.fn.length);

    nodes.parent.forEach((parent, i) => (places[i] = builder.child(parent < 0 ? 0 : places[parent], nodes.fn[i])));

    const tree = builder.finish(places);
    const [before, after] = SIDES.map((side) => {
      const self = new Float64Array(tree.fn.length);

      nodes[side].forEach((seconds, i) => (self[places[i]] = seconds));
      return sumUp(tree.parent, self);
    });

    this.data = data;
    this.names = new Names(data.functions);
    this.changes = new Map(data.changes.map((change) => [change.fn, change]));
    /** @type {Record<Side, import("tool/page/stacks/frames.js").Stacks>} as wide as that side's time */
    this.stacks = { before: { tree, seconds: before, companion: after }, after: { tree, seconds: after, companion: before } };
  }

  /**
   * @param {number} fn
   * @returns {{callers: Neighbour[], callees: Neighbour[]}} the one whose time changed most first
   */
  neighbours(fn) {
    const { functions, arcs } = this.data;
    const [before, after] = SIDES.map((side) => sumEdges(this.stacks[side].tree, this.stacks[side].seconds, fn, functions.length));
    const size = (/** @type {Record<Side, number>} */ pair) => Math.abs(pair.after - pair.before);
    const rowsOf = (/** @type {"callers" | "callees"} */ end, /** @type {number[]} */ near, /** @type {number[]} */ far) => {
      const rows = functions.map((_, other) =>
        ({ fn: other, seconds: { before: before[end].total[other], after: after[end].total[other] }, calls: { before: 0, after: 0 } }));

      near.forEach((each, arc) => each === fn && (rows[far[arc]].calls = { before: arcs.before[arc], after: arcs.after[arc] }));
      return rows.filter(({ seconds, calls }) => seconds.before + seconds.after + calls.before + calls.after > 0)
        .sort((a, b) => size(b.seconds) - size(a.seconds) || size(b.calls) - size(a.calls));
    };

    return { callers: rowsOf("callers", arcs.callee, arcs.caller), callees: rowsOf("callees", arcs.caller, arcs.callee) };
  }
}
