// A flame graph's frames.  They are made as they come into view, since turning a whole tree upside
// down would make as many frames as all its stacks have together.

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
 * @property {() => Frame[]} split makes the children
 * @property {Frame[]} [children]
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
export function topDown(stacks, node = 0, parent = null) {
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
  const frame = { fn: fn[node], parent, seconds: total[node], companion: stacks.companion.total[node], split };

  return frame;
}

/**
 * The first row has the functions that the time was spent in, and callers are under their callees.
 * @param {Stacks} stacks
 * @returns {Frame}
 */
export function bottomUp({ tree, seconds, companion }) {
  const leaves = [];

  for (let node = 1; node < tree.fn.length; node++) if (seconds.self[node] > 0 || companion.self[node] > 0) leaves.push(node);

  // Each stack is in the list of the deepest frame that has been made of it, and has reached a node.
  const reached = Int32Array.from(leaves);
  const next = reached.map((_, stack) => (stack + 1 < leaves.length ? stack + 1 : -1));
  const own = Float64Array.from(leaves, (leaf) => seconds.self[leaf]);
  const ownCompanion = Float64Array.from(leaves, (leaf) => companion.self[leaf]);

  /**
   * @param {number} fn
   * @param {Frame | null} parent
   * @returns {Frame & {first: number}}
   */
  function makeFrame(fn, parent) {
    const frame = { fn, parent, seconds: 0, companion: 0, first: -1, split: () => split(frame) };

    return frame;
  }

  /**
   * @param {Frame & {first: number}} frame
   * @returns {Frame[]}
   */
  function split(frame) {
    /** @type {Map<number, Frame & {first: number}>} */
    const children = new Map();

    for (let stack = frame.first, following; stack >= 0; stack = following) {
      const node = reached[stack];

      following = next[stack];
      if (node === 0) continue;

      let child = children.get(tree.fn[node]);

      if (!child) children.set(tree.fn[node], (child = makeFrame(tree.fn[node], frame)));
      child.seconds += own[stack];
      child.companion += ownCompanion[stack];
      reached[stack] = tree.parent[node];
      next[stack] = child.first;
      child.first = stack;
    }
    return [...children.values()];
  }

  return Object.assign(makeFrame(-1, null), {
    seconds: seconds.total[0],
    companion: companion.total[0],
    first: leaves.length > 0 ? 0 : -1,
  });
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
