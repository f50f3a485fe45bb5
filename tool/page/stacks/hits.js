// Where a search's hits are in a flame graph, also in frames that have not been made.
import { pathTo } from "tool/page/stacks/frames.js";

/** @typedef {import("tool/page/stacks/frames.js").Frame} Frame */

/**
 * A box that is a hit, or a run of narrow frames with a hit in it or under it.
 * @typedef {{row: number, box: import("tool/page/stacks/frames.js").Box}} Place
 */

export class Hits {
  /**
   * @param {import("tool/page/stacks/frames.js").Graph} graph
   * @param {Uint8Array} isHit by function
   */
  constructor(graph, isHit) {
    const { parent, fn } = graph.stacks.tree;
    const depth = new Int32Array(fn.length);

    this.graph = graph;
    this.isHit = isHit;
    /** By stack: the last row in which it has a hit, or 0. */
    this.lastRow = new Int32Array(fn.length);
    for (let node = 1; node < fn.length; node++) {
      const before = this.lastRow[parent[node]];

      depth[node] = depth[parent[node]] + 1;
      if (graph.isUp) this.lastRow[node] = before > 0 ? before + 1 : isHit[fn[node]];
      else this.lastRow[node] = isHit[fn[node]] ? depth[node] : before;
    }
  }

  /**
   * @param {import("tool/page/stacks/frames.js").Box[][]} rows
   * @returns {Place[]}
   */
  places(rows) {
    return rows.flatMap((boxes, row) => boxes
      .filter(({ frame, narrow }) => (frame ? this.isHit[frame.fn] : this.heaviest(narrow, row) > 0))
      .map((box) => ({ row, box })));
  }

  /**
   * @param {Frame[]} frames siblings
   * @returns {number[]} the functions that lead to the first hit in or under them, on the heaviest stack that has one
   */
  pathUnder(frames) {
    const { parent, fn } = this.graph.stacks.tree;
    const row = Math.max(1, pathTo(frames[0]).length - 1);
    const path = [];

    for (let node = this.heaviest(frames, row); node > 0; node = parent[node]) path.push(fn[node]);
    if (!this.graph.isUp) path.reverse();
    return path.slice(0, 1 + path.findIndex((each, i) => i + 1 >= row && this.isHit[each]));
  }

  /**
   * @private
   * @param {Frame[]} frames
   * @param {number} row
   * @returns {number} the stack of theirs with the most time that has a hit from ROW on, or 0
   */
  heaviest(frames, row) {
    const { stackAt, stacks: { seconds: { self } } } = this.graph;
    let best = 0;

    for (const { first, end } of frames) {
      for (let at = first; at < end; at++) if (this.lastRow[stackAt(at)] >= row && self[stackAt(at)] > self[best]) best = stackAt(at);
    }
    return best;
  }
}
