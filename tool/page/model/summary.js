// A part of a profile summed by function, as gmon report sums it.
import { sumDoubts, sumUnsureCalls } from "tool/page/model/doubts.js";
import { KERNEL_PARTS, MODE_USER, Modes } from "tool/page/model/kernel.js";
import { sumByFunction, sumEdges, sumUp } from "tool/page/stacks/tree.js";

/**
 * INHERITED is the part that is in no counted call.  SUSPECTED is no part, but may be; see interval.h.
 * @typedef {{seconds: number, variance: number, inherited?: Time, suspected?: number}} Time
 */

/**
 * MODES are of SELF; or for a caller or callee, of TOTAL.
 * @typedef {{fn: number, self: Time, total: Time, modes: Modes, calls: number, unsureCalls?: number, isInexact?: boolean}} Row
 */

const NO_MODES = new Modes();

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
    const { samples } = data;
    const taken = part.samples;
    const byNode = (/** @type {Float64Array} */ bySample) => {
      const self = new Float64Array(tree.fn.length);

      for (let i = 0; i < taken.length; i++) self[nodeOfFrame[samples.frame[taken[i]]]] += bySample[taken[i]];
      return sumUp(tree.parent, self);
    };

    this.data = data;
    this.code = code;
    this.part = part;
    /** @type {import("tool/page/stacks/frames.js").Stacks} */
    this.stacks = { tree, seconds: byNode(part.seconds), companion: byNode(part.variance) };
    this.seconds = sumByFunction(tree, this.stacks.seconds, count);
    this.variance = sumByFunction(tree, this.stacks.companion, count);
    this.doubts = sumDoubts(data, code, part);
    this.unsureCalls = sumUnsureCalls(data, code, part);
    this.modes = new Modes();
    /** @type {(Modes | undefined)[]} */
    this.selfModes = Array(count);
    this.calls = new Float64Array(count);
    for (let i = 0; i < taken.length; i++) {
      const fn = tree.fn[nodeOfFrame[samples.frame[taken[i]]]];

      this.modes.add(samples, part, taken[i]);
      (this.selfModes[fn] || (this.selfModes[fn] = new Modes())).add(samples, part, taken[i]);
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
      self: { seconds: this.seconds.self[fn], variance: this.variance.self[fn], inherited: this.doubts.self.get(fn) },
      total: {
        seconds: this.seconds.total[fn],
        variance: this.variance.total[fn],
        inherited: this.doubts.total.get(fn),
        suspected: this.doubts.suspected[fn],
      },
      modes: this.selfModes[fn] || NO_MODES,
      calls: this.calls[fn],
      unsureCalls: this.unsureCalls.get(fn),
      isInexact: this.data.functions[fn].isInexact,
    };
  }

  /**
   * Half the 95% interval, by the rule of tool/figures/interval.c.
   * @param {Time} time
   */
  error(time, whole = this.whole, rate = this.data.rate) {
    const like = [time, whole].find(({ seconds }) => seconds > 0);
    const sample = like ? like.variance / like.seconds : rate && 1 / rate;
    const squared = this.data.rules.deviations95 ** 2;
    const shift = (squared / 2) * sample;
    const suspected = time.suspected || 0;

    return suspected + shift + Math.sqrt(squared * (time.variance + suspected * sample) + shift ** 2);
  }

  /** @param {Time} time in the kernel */
  kernelError(time) {
    return this.error(time, this.modes.kernel, this.data.tickRate);
  }

  /**
   * Of the total time of FN.
   * @param {number} fn
   */
  totalModes(fn) {
    const { data: { samples }, code: { tree, nodeOfFrame }, part } = this;
    const isUnder = new Uint8Array(tree.fn.length);
    const modes = new Modes();

    for (let node = 1; node < isUnder.length; node++) isUnder[node] = Number(tree.fn[node] === fn) | isUnder[tree.parent[node]];
    for (const sample of part.samples) if (isUnder[nodeOfFrame[samples.frame[sample]]]) modes.add(samples, part, sample);
    return modes;
  }

  /**
   * The kernel's part of the calls to FN and from it, by the function at the other end.
   * @private
   * @param {number} fn
   * @returns {Record<"callers" | "callees", Map<number, Modes>>}
   */
  edgeModes(fn) {
    const { data: { samples }, code: { tree, nodeOfFrame }, part } = this;
    const edges = { callers: new Map(), callees: new Map() };

    for (const sample of KERNEL_PARTS.some((name) => this.modes.shows(name, this.data.rules)) ? part.samples : []) {
      if (samples.mode[sample] === MODE_USER || samples.waiting[sample]) continue;

      const others = { callers: new Set(), callees: new Set() };

      for (let node = nodeOfFrame[samples.frame[sample]]; tree.parent[node] > 0; node = tree.parent[node]) {
        if (tree.fn[node] === fn) others.callers.add(tree.fn[tree.parent[node]]);
        if (tree.fn[tree.parent[node]] === fn) others.callees.add(tree.fn[node]);
      }
      for (const side of /** @type {const} */ (["callers", "callees"])) {
        for (const other of others[side]) edges[side].set(other, edges[side].get(other) || new Modes()).get(other).add(samples, part, sample);
      }
    }
    return edges;
  }

  /**
   * How much of the self time of FN is in code that was inlined into it.
   * @param {number} fn
   */
  inlinedShare(fn) {
    const { samples, frames, sites } = this.data;
    let seconds = 0;

    for (let i = 0; !this.code.hasInlines && i < this.part.samples.length; i++) {
      const site = frames.site[samples.frame[this.part.samples[i]]];

      if (sites.outer[site] >= 0 && this.code.functionOfSite[site] === fn) seconds += this.part.seconds[this.part.samples[i]];
    }
    return seconds && seconds / this.seconds.self[fn];
  }

  /**
   * Each row has the callee's figures for the calls between the two, and is named for the other one.
   * @param {number} fn
   * @returns {{callers: Row[], callees: Row[]}}
   */
  neighbours(fn) {
    const { functions, arcs } = this.data;
    const { functionOfSite, tree } = this.code;
    const [seconds, variance] = [this.stacks.seconds, this.stacks.companion].map((sums) => sumEdges(tree, sums, fn, functions.length));
    const modes = this.edgeModes(fn);
    const rowsOf = (/** @type {"callers" | "callees"} */ side, /** @type {number[]} */ near, /** @type {number[]} */ far) => {
      const [calls, isInexact] = [new Float64Array(functions.length), new Uint8Array(functions.length)];

      for (let arc = 0; arc < near.length; arc++) {
        if (functionOfSite[near[arc]] !== fn || this.part.counts[arc] === 0) continue;
        calls[functionOfSite[far[arc]]] += this.part.counts[arc];
        isInexact[functionOfSite[far[arc]]] |= arcs.isInexact[arc];
      }
      return functions.flatMap((_, other) => {
        if (!(seconds[side].total[other] > 0 || calls[other] > 0)) return [];

        const [caller, callee] = side === "callers" ? [other, fn] : [fn, other];
        const { suspected } = this.doubts;
        const timeOf = (/** @type {"self" | "total"} */ kind) => ({
          seconds: seconds[side][kind][other],
          variance: variance[side][kind][other],
          inherited: this.doubts[kind].get(`${caller} ${callee}`),
          suspected: Math.max(suspected[caller], kind === "total" ? suspected[callee] : 0),
        });

        return [{
          fn: other,
          self: timeOf("self"),
          total: timeOf("total"),
          modes: modes[side].get(other) || NO_MODES,
          calls: calls[other],
          unsureCalls: this.unsureCalls.get(`${caller} ${callee}`),
          isInexact: isInexact[other] > 0,
        }];
      }).sort(byTotal);
    };

    return { callers: rowsOf("callers", arcs.callee, arcs.caller), callees: rowsOf("callees", arcs.caller, arcs.callee) };
  }
}
