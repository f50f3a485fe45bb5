// A function's figures by source line, as gmon annotate sums them.
import { sumUp } from "tool/page/stacks/tree.js";

/** @typedef {import("tool/page/model/summary.js").Time} Time */

/**
 * CALLS are those that the line made.  NUMBER is 0 for code that has no line.
 * @typedef {{file: number, number: number, self: Time, total: Time, calls: number}} Line
 */

/**
 * @param {number} file
 * @param {number} number
 * @returns {Line}
 */
export const emptyLine = (file, number) =>
  ({ file, number, self: { seconds: 0, variance: 0 }, total: { seconds: 0, variance: 0 }, calls: 0 });

/**
 * A function that is inlined into itself has several lines at one site.
 * @param {import("tool/page/model/data.js").Data["sites"]} sites
 * @param {number} fn
 * @returns {{all: Line[], ofSite: Line[][]}} each site's are from the innermost
 */
function findLines(sites, fn) {
  /** @type {Map<string, Line>} */
  const known = new Map();
  /** @type {Line[][]} */
  const ofSite = [];
  /** @type {Line[]} */
  const none = [];

  sites.outer.forEach((outer, site) => {
    const around = outer < 0 ? none : ofSite[outer];

    if (sites.fn[site] !== fn) {
      ofSite.push(around);
      return;
    }

    const key = `${sites.file[site]} ${sites.line[site]}`;
    const line = known.get(key) || emptyLine(sites.file[site], sites.line[site]);

    known.set(key, line);
    ofSite.push([line, ...around.filter((other) => other !== line)]);
  });
  return { all: [...known.values()], ofSite };
}

/**
 * Lines that have figures only outside the chosen part are there too, with none.
 * @param {import("tool/page/model/summary.js").Summary} summary
 * @param {number} fn
 * @returns {Line[]}
 */
export function linesOf({ data, code, part }, fn) {
  const { sites, frames, arcs } = data;
  const { all, ofSite } = findLines(sites, fn);
  const seconds = sumUp(code.callers, part.seconds);
  const variance = sumUp(code.callers, part.variance);
  /** By frame: the nearest caller that has a line. */
  const above = new Int32Array(frames.site.length);
  const isAbove = (/** @type {Line} */ line, /** @type {number} */ frame) => {
    for (let at = above[frame]; at >= 0; at = above[at]) if (ofSite[frames.site[at]].includes(line)) return true;
    return false;
  };

  for (let frame = 0; frame < above.length; frame++) {
    const site = frames.site[frame];
    const caller = code.callers[frame];
    const lines = ofSite[site];

    above[frame] = caller < 0 || ofSite[frames.site[caller]].length > 0 ? caller : above[caller];
    for (let i = 0; i < lines.length && seconds.total[frame] > 0; i++) {
      const line = lines[i];

      if (!code.hasInlines || (i === 0 && sites.fn[site] === fn)) {
        line.self.seconds += seconds.self[frame];
        line.self.variance += variance.self[frame];
      }
      if (isAbove(line, frame)) continue;
      line.total.seconds += seconds.total[frame];
      line.total.variance += variance.total[frame];
    }
  }
  for (let arc = 0; arc < part.counts.length; arc++) {
    const lines = ofSite[arcs.caller[arc]];

    for (let i = 0; i < lines.length; i++) lines[i].calls += part.counts[arc];
  }
  return all;
}
