// A part of a profile summed by function, as gmon report sums it.
import { edgesOf, sumByFunction, sumEdge, sumUp } from "tool/page/stacks/tree.js";

/** @typedef {{seconds: number, variance: number}} Time */
/** @typedef {{fn: number, self: Time, total: Time, waiting: number, calls: number}} Row */

const DEVIATIONS_95 = 1.96;

/**
 * @param {Row} a
 * @param {Row} b
 */
const byTotal = (a, b) => b.total.seconds - a.total.seconds || b.calls - a.calls || a.fn - b.fn;

/** @param {Row} row */
const hasFigures = (row) => row.total.seconds > 0 || row.calls > 0;

export class Summary {
  /**
   * @param {import("tool/page/model/data.js").Data} data
   * @param {import("tool/page/model/code.js").Code} code
   * @param {import("tool/page/model/part.js").Part} part
   */
  constructor(data, code, part) {
    const { tree, nodeOfFrame, functionOfSite } = code;
    const count = data.functions.length;
    const byNode = (/** @type {Float64Array} */ byFrame) => {
      const self = new Float64Array(tree.fn.length);

      for (let frame = 0; frame < byFrame.length; frame++) self[nodeOfFrame[frame]] += byFrame[frame];
      return sumUp(tree.parent, self);
    };

    this.data = data;
    this.code = code;
    this.part = part;
    /** @type {import("tool/page/stacks/frames.js").Stacks} */
    this.stacks = { tree, seconds: byNode(part.seconds), companion: byNode(part.variance) };
    this.seconds = sumByFunction(tree, this.stacks.seconds, count);
    this.variance = sumByFunction(tree, this.stacks.companion, count);
    this.waiting = new Float64Array(count);
    this.calls = new Float64Array(count);
    for (let frame = 0; data.hasWaiting && frame < part.waiting.length; frame++) {
      this.waiting[tree.fn[nodeOfFrame[frame]]] += part.waiting[frame];
    }
    for (let arc = 0; arc < part.counts.length; arc++) this.calls[functionOfSite[data.arcs.callee[arc]]] += part.counts[arc];
    /** @type {Time} */
    this.whole = { seconds: this.stacks.seconds.total[0], variance: this.stacks.companion.total[0] };
    /** Those that have any figures, by self time. */
    this.rows = data.functions.map((_, fn) => this.row(fn)).filter(hasFigures)
      .sort((a, b) => b.self.seconds - a.self.seconds || byTotal(a, b));
  }

  /**
   * @param {number} fn
   * @returns {Row}
   */
  row(fn) {
    return {
      fn,
      self: { seconds: this.seconds.self[fn], variance: this.variance.self[fn] },
      total: { seconds: this.seconds.total[fn], variance: this.variance.total[fn] },
      waiting: this.waiting[fn],
      calls: this.calls[fn],
    };
  }

  /**
   * Half the 95% interval, by the rule of tool/model/interval.c.
   * @param {Time} time
   */
  error(time) {
    const like = [time, this.whole].find(({ seconds }) => seconds > 0);
    const sample = like ? like.variance / like.seconds : this.data.rate && 1 / this.data.rate;
    const shift = (DEVIATIONS_95 ** 2 / 2) * sample;

    return shift + Math.sqrt(DEVIATIONS_95 ** 2 * time.variance + shift ** 2);
  }

  /**
   * Each row has the callee's figures for the calls between the two, and is named for the other one.
   * @param {number} fn
   * @returns {{callers: Row[], callees: Row[]}}
   */
  neighbours(fn) {
    const edges = edgesOf(this.code.tree, fn);
    const { caller, callee } = this.data.arcs;

    return {
      callers: this.edgeRows(edges.callers, this.countCalls(fn, callee, caller)),
      callees: this.edgeRows(edges.callees, this.countCalls(fn, caller, callee)),
    };
  }

  /**
   * @private
   * @param {number} fn
   * @param {number[]} near the end of each arc that has to be in FN
   * @param {number[]} far the end to count by
   */
  countCalls(fn, near, far) {
    const { functionOfSite } = this.code;
    /** @type {Map<number, number>} */
    const calls = new Map();

    for (let arc = 0; arc < near.length; arc++) {
      if (functionOfSite[near[arc]] !== fn) continue;

      const other = functionOfSite[far[arc]];

      calls.set(other, (calls.get(other) || 0) + this.part.counts[arc]);
    }
    return calls;
  }

  /**
   * @private
   * @param {Map<number, import("tool/page/stacks/tree.js").Edge>} edges
   * @param {Map<number, number>} calls
   * @returns {Row[]}
   */
  edgeRows(edges, calls) {
    return [...new Set([...edges.keys(), ...calls.keys()])].map((fn) => {
      const seconds = sumEdge(edges.get(fn), this.stacks.seconds);
      const variance = sumEdge(edges.get(fn), this.stacks.companion);

      return {
        fn,
        self: { seconds: seconds.self, variance: variance.self },
        total: { seconds: seconds.total, variance: variance.total },
        waiting: 0,
        calls: calls.get(fn) || 0,
      };
    }).filter(hasFigures).sort(byTotal);
  }
}
