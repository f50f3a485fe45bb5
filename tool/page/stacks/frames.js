// A flame graph's frames.  They are made as they come into view, since turning a whole tree upside
// down would make as many frames as all its stacks have together.
import { sumUp } from "tool/page/stacks/tree.js";

/** @typedef {import("tool/page/stacks/tree.js").Sums} Sums */

/**
 * @typedef {object} Stacks
 * @property {import("tool/page/stacks/tree.js").Tree} tree
 * @property {Sums} seconds by node; a frame is as wide as this
 * @property {Sums} companion summed alongside: the variance, or the other run's seconds
 */

/**
 * @typedef {object} Frame
 * @property {number} fn -1 for the root
 * @property {Frame | null} parent
 * @property {number} seconds
 * @property {number} companion
 * @property {number} first its stacks are at these positions of its graph, up to END
 * @property {number} end
 * @property {() => Frame[]} split makes the children
 * @property {Frame[]} [children]
 */

/**
 * A stack is known by the tree's node for its innermost function.
 * @typedef {{stacks: Stacks, isUp: boolean, root: Frame, stackAt: (position: number) => number}} Graph
 */

/**
 * @param {Frame} frame
 * @returns {Frame[]} the widest first
 */
export function childrenOf(frame) {
  if (!frame.children) {
    frame.children = frame.split().filter(({ seconds }) => seconds > 0).sort((a, b) => b.seconds - a.seconds || a.fn - b.fn);
  }
  return frame.children;
}

/**
 * Callees are under their callers.
 * @param {Stacks} stacks
 * @param {number} node
 * @param {Frame | null} parent
 * @returns {Frame}
 */
function topDown(stacks, node = 0, parent = null) {
  const { fn, end } = stacks.tree;
  const { total } = stacks.seconds;
  const split = () => {
    const children = [];

    for (let child = node + 1; child < end[node]; child = end[child]) {
      if (total[child] > 0) children.push(topDown(stacks, child, frame));
    }
    return children;
  };
  /** @type {Frame} */
  const frame = { fn: fn[node], parent, seconds: total[node], companion: stacks.companion.total[node], first: node, end: end[node], split };

  return frame;
}

/**
 * The first row has the functions that the time was spent in, and callers are under their callees.
 * @param {Stacks} stacks
 * @returns {Graph}
 */
function bottomUp(stacks) {
  const { tree, seconds, companion } = stacks;
  /** @type {number[]} */
  const found = [];

  for (let node = 1; node < tree.fn.length; node++) if (seconds.self[node] > 0 || companion.self[node] > 0) found.push(node);

  // By position: a stack, and the node of it that is next to get a frame.
  const [leaves, reached, oldLeaves, oldReached] = [0, 1, 2, 3].map(() => Int32Array.from(found));

  /**
   * @param {number} fn
   * @param {Frame | null} parent
   * @returns {Frame}
   */
  function makeFrame(fn, parent) {
    const frame = { fn, parent, seconds: 0, companion: 0, first: 0, end: 0, split: () => split(frame) };

    return frame;
  }

  /**
   * A counting sort of FRAME's stacks by their next function, which is -1 for those that end here.
   * @param {Frame} frame
   * @returns {Frame[]}
   */
  function split(frame) {
    /** @type {Map<number, Frame>} */
    const children = new Map();
    let next = frame.first;

    for (let at = frame.first; at < frame.end; at++) {
      const fn = tree.fn[(oldReached[at] = reached[at])];
      let child = children.get(fn);

      if (!child) children.set(fn, (child = makeFrame(fn, frame)));
      oldLeaves[at] = leaves[at];
      child.seconds += seconds.self[leaves[at]];
      child.companion += companion.self[leaves[at]];
      child.end++;
    }
    for (const child of children.values()) [child.first, child.end, next] = [next, next, next + child.end];
    for (let at = frame.first; at < frame.end; at++) {
      const place = /** @type {Frame} */ (children.get(tree.fn[oldReached[at]])).end++;

      leaves[place] = oldLeaves[at];
      reached[place] = tree.parent[oldReached[at]];
    }
    children.delete(-1);
    return [...children.values()];
  }

  const root = Object.assign(makeFrame(-1, null), { seconds: seconds.total[0], companion: companion.total[0], end: leaves.length });

  return { stacks, isUp: true, root, stackAt: (position) => leaves[position] };
}

/** @type {(stacks: Stacks, isUp: boolean) => Graph} */
export const makeGraph = (stacks, isUp) => (isUp ? bottomUp(stacks) : { stacks, isUp, root: topDown(stacks), stackAt: (node) => node });

/**
 * The stacks that pass through FRAME.
 * @param {Graph} graph
 * @param {Frame} frame
 * @returns {Stacks}
 */
export function stacksThrough({ stacks, stackAt }, frame) {
  if (!frame.parent) return stacks;

  const [seconds, companion] = [stacks.seconds, stacks.companion].map((all) => {
    const self = new Float64Array(all.self.length);

    for (let at = frame.first; at < frame.end; at++) self[stackAt(at)] = all.self[stackAt(at)];
    return sumUp(stacks.tree.parent, self);
  });

  return { tree: stacks.tree, seconds, companion };
}

/**
 * @param {Frame} frame
 * @returns {Frame[]} from the root to FRAME
 */
export function pathTo(frame) {
  const path = [];

  for (let at = /** @type {Frame | null} */ (frame); at; at = at.parent) path.push(at);
  return path.reverse();
}

/**
 * The frame that FUNCTIONS lead to from ROOT, or the last that there is on the way.
 * @param {Frame} root
 * @param {number[]} functions
 */
export function follow(root, functions) {
  let frame = root;

  for (const wanted of functions) {
    const child = childrenOf(frame).find(({ fn }) => fn === wanted);

    if (!child) break;
    frame = child;
  }
  return frame;
}

/**
 * FRAME is null for a run of siblings that are each too narrow to draw.  LEFT and WIDTH are pixels.
 * @typedef {{frame: Frame | null, left: number, width: number, narrow: Frame[]}} Box
 */

const NARROWEST = 2;

/**
 * @param {Frame} zoomed it has the whole width, as do the frames above it
 * @param {number} width
 * @returns {Box[][]} by row, from left to right
 */
export function layOut(zoomed, width) {
  const scale = width / zoomed.seconds;
  /** @type {Box[][]} */
  const rows = pathTo(zoomed).map((frame) => [{ frame, left: 0, width, narrow: [] }]);

  for (;;) {
    /** @type {Box[]} */
    const row = [];

    for (const box of rows[rows.length - 1]) {
      const children = box.frame ? childrenOf(box.frame) : [];
      let left = box.left;
      let wide = 0;

      for (; wide < children.length && children[wide].seconds * scale >= NARROWEST; wide++) {
        row.push({ frame: children[wide], left, width: children[wide].seconds * scale, narrow: [] });
        left += children[wide].seconds * scale;
      }
      if (wide === children.length) continue;

      const narrow = children.slice(wide);

      row.push({ frame: null, left, width: scale * narrow.reduce((sum, { seconds }) => sum + seconds, 0), narrow });
    }
    if (row.length === 0) return rows;
    rows.push(row);
  }
}
