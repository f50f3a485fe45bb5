// The profile's stacks in terms of functions, with inlined ones or without.  No filter changes these.
import { TreeBuilder } from "tool/page/stacks/tree.js";

/**
 * @typedef {object} Code
 * @property {boolean} hasInlines
 * @property {Int32Array} callers by frame
 * @property {Int32Array} functionOfSite
 * @property {Int32Array} nodeOfFrame
 * @property {import("tool/page/stacks/tree.js").Tree} tree
 */

/**
 * @param {import("tool/page/model/data.js").Data} data
 * @param {boolean} hasInlines
 * @returns {Code}
 */
export function makeCode({ sites, frames }, hasInlines) {
  const count = frames.site.length;
  const callers = new Int32Array(count);
  const nodeOfFrame = new Int32Array(count);
  /** @type {number[][]} by site: its functions, from the outermost */
  const chains = [];
  let most = 0;

  sites.outer.forEach((outer, site) =>
    chains.push(outer < 0 ? [sites.fn[site]] : hasInlines ? [...chains[outer], sites.fn[site]] : chains[outer]));
  for (let frame = 0; frame < count; frame++) most += chains[frames.site[frame]].length;

  const builder = new TreeBuilder(most);

  for (let frame = 0; frame < count; frame++) {
    const caller = (callers[frame] = frame - frames.back[frame]);
    const chain = chains[frames.site[frame]];
    let node = caller < 0 ? 0 : nodeOfFrame[caller];

    for (let i = 0; i < chain.length; i++) node = builder.child(node, chain[i]);
    nodeOfFrame[frame] = node;
  }
  return {
    hasInlines,
    callers,
    functionOfSite: Int32Array.from(chains, (chain) => chain[chain.length - 1]),
    tree: builder.finish(nodeOfFrame),
    nodeOfFrame,
  };
}
