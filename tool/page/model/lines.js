// A function's figures by source line, as gmon annotate sums them.
import { Modes } from "tool/page/model/kernel.js";

/** @typedef {import("tool/page/model/summary.js").Time} Time */

/**
 * CALLS are those that the line made, and MODES are of TOTAL.  NUMBER is 0 for code that has no line.
 * @typedef {{fn: number, file: number, number: number, self: Time, total: Time, modes: Modes, calls: number, isInexact?: boolean}} Line
 */

/** @type {(fn: number, file: number, number: number) => Line} */
export const emptyLine = (fn, file, number) =>
  ({ fn, file, number, self: { seconds: 0, variance: 0 }, total: { seconds: 0, variance: 0 }, modes: new Modes(), calls: 0 });

/**
 * A function is listed once for its own code and once for its inlined copies.
 * @param {import("tool/page/ui/names.js").Name} one
 * @param {import("tool/page/ui/names.js").Name} other
 */
export const areNamesakes = (one, other) => one.library === other.library && one.isInlined !== other.isInlined &&
  (one.name === other.name || (one.full || one.name) === (other.full || other.name));

/**
 * The lines of FN, of its inlined copies, and of the code that is inlined into either.
 * @param {import("tool/page/model/data.js").Data} data
 * @param {number} fn
 * @returns {{all: Line[], ofSite: Line[][]}} each site's are from the innermost
 */
function findLines({ sites, functions }, fn) {
  /** @type {Map<string, Line>} */
  const known = new Map();
  /** @type {Line[][]} */
  const ofSite = [];
  /** @type {Line[]} */
  const none = [];

  sites.outer.forEach((outer, site) => {
    const around = outer < 0 ? none : ofSite[outer];

    if (around === none && sites.fn[site] !== fn && !areNamesakes(functions[fn], functions[sites.fn[site]])) {
      ofSite.push(none);
      return;
    }

    const key = `${sites.fn[site]} ${sites.file[site]} ${sites.line[site]}`;
    const line = known.get(key) || emptyLine(sites.fn[site], sites.file[site], sites.line[site]);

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
  const { frames, arcs, samples } = data;
  const { all, ofSite } = findLines(data, fn);
  /** By frame: itself or the nearest caller that has a line, or -1. */
  const nearest = new Int32Array(frames.site.length);
  /** @type {Map<Line, number>} the last sample that its total has, which counts once however deep the recursion */
  const counted = new Map();
  const add = (/** @type {Time} */ time, /** @type {number} */ sample) => {
    time.seconds += part.seconds[sample];
    time.variance += part.variance[sample];
  };
  const above = (/** @type {number} */ frame) => (code.callers[frame] < 0 ? -1 : nearest[code.callers[frame]]);

  for (let frame = 0; frame < nearest.length; frame++) nearest[frame] = ofSite[frames.site[frame]].length > 0 ? frame : above(frame);
  for (let i = 0; i < part.samples.length; i++) {
    const sample = part.samples[i];
    const site = frames.site[samples.frame[sample]];

    for (const line of ofSite[site]) if (!code.hasInlines || line === ofSite[site][0]) add(line.self, sample);
    for (let frame = nearest[samples.frame[sample]]; frame >= 0; frame = above(frame)) {
      for (const line of ofSite[frames.site[frame]]) {
        if (counted.get(line) === sample) continue;
        counted.set(line, sample);
        add(line.total, sample);
        line.modes.add(samples, part, sample);
      }
    }
  }
  for (let arc = 0; arc < part.counts.length; arc++) {
    for (const line of ofSite[arcs.caller[arc]]) {
      line.calls += part.counts[arc];
      if (arcs.isInexact[arc] && part.counts[arc] > 0) line.isInexact = true;
    }
  }
  return all;
}
