// What the timeline's rows hold, as a figure for each pixel.  Drawing then costs the same however
// many switches a pixel has.
import { NS } from "tool/page/model/schedule.js";

/** @typedef {import("tool/page/model/part.js").Range} Range */
/** @typedef {import("tool/page/model/profile.js").Profile} Profile */

/**
 * The mean number of threads in each state, by pixel.  For a CPU, HOLDER has who ran longest.
 * @typedef {{running: Float32Array, queued: Float32Array, holder?: Int32Array}} Levels
 */

// Any level at all is drawn, so less of a spell than this would make a sleeping thread look busy.
const LEAST_SHARE = 0.005;

/**
 * @param {Float32Array} levels
 * @param {number} left in pixels, with a fraction
 * @param {number} right
 * @param {number} level
 */
function add(levels, left, right, level) {
  const end = Math.min(right, levels.length);

  for (let x = Math.max(0, Math.floor(left)); x < end; x++) levels[x] += level * (Math.min(end, x + 1) - Math.max(left, x));
}

export class Tracks {
  /**
   * @param {Profile} profile
   * @param {Range} view
   * @param {number} width in pixels
   */
  constructor(profile, view, width) {
    this.profile = profile;
    this.view = view;
    this.width = Math.max(1, width);
    this.scale = this.width / (view.to - view.from);
    /** Of a time, as many as tell one pixel from the next. */
    this.decimals = Math.max(0, Math.ceil(Math.log10(this.scale)));
    /** @type {Map<string | number[], Levels>} */
    this.known = new Map();
  }

  /** @param {number} time */
  xOf(time) {
    return (time - this.view.from) * this.scale;
  }

  /** @param {number} x */
  timeAt(x) {
    return this.view.from + x / this.scale;
  }

  /** @param {number} thread */
  ofThread(thread) {
    return this.once(`thread ${thread}`, (levels) => this.addThreads(levels, [thread]));
  }

  /**
   * Threads that spin have no work, and do not count.
   * @param {number[]} threads
   */
  ofThreads(threads) {
    return this.once(threads, (levels) => {
      /** @type {Map<number, number[]>} */
      const slices = new Map(threads.map((thread) => [thread, []]));

      this.addThreads(levels, threads);
      this.profile.data.spun.thread.forEach((thread, slice) => (slices.get(thread) || []).push(slice));
      for (const [thread, own] of slices) if (own.length > 0) this.takeSpinning(levels, thread, own);
    });
  }

  /** @param {number} cpu */
  ofCpu(cpu) {
    return this.once(`cpu ${cpu}`, (levels) => {
      const { runs, runsOfCpu } = /** @type {import("tool/page/model/schedule.js").Schedule} */ (this.profile.schedule);
      const holder = (levels.holder = new Int32Array(this.width).fill(-1));
      const longest = new Float32Array(this.width);

      this.addStretches(levels.running, runs, runsOfCpu[cpu]);
      for (const run of runsOfCpu[cpu]) {
        const left = this.xOf(runs.start[run] / NS);
        const right = Math.min(this.width, this.xOf(runs.end[run] / NS));

        for (let x = Math.max(0, Math.floor(left)); x < right; x++) {
          const part = Math.min(right, x + 1) - Math.max(left, x);

          if (part <= longest[x]) continue;
          longest[x] = part;
          holder[x] = runs.thread[run];
        }
      }
    });
  }

  /**
   * @private
   * @param {string | number[]} key
   * @param {(levels: Levels) => void} compute
   */
  once(key, compute) {
    let levels = this.known.get(key);

    if (!levels) {
      this.known.set(key, (levels = { running: new Float32Array(this.width), queued: new Float32Array(this.width) }));
      compute(levels);
    }
    return levels;
  }

  /**
   * Between samples, a thread is taken to go on as it was.
   * @private
   * @param {Levels} levels
   * @param {number} thread
   * @param {number[]} slices its own, in data.spun
   */
  takeSpinning(levels, thread, slices) {
    const { start, length, share } = this.profile.data.spun;
    const { running, queued } = this.ofThread(thread);
    const [sampled, spun] = [new Float32Array(this.width), new Float32Array(this.width)];

    for (const i of slices) {
      const [left, right] = [this.xOf(start[i] / NS), this.xOf((start[i] + length[i]) / NS)];

      add(sampled, left, right, 1);
      add(spun, left, right, share[i]);
    }
    for (let x = 0, part = 0; x < this.width; x++) {
      if (sampled[x] > 0) part = spun[x] / sampled[x];
      levels.running[x] = Math.max(0, levels.running[x] - part * running[x]);
      levels.queued[x] = Math.max(0, levels.queued[x] - part * queued[x]);
    }
  }

  /**
   * Without a log, a spell's clocks are spread evenly over it.
   * @private
   * @param {Levels} levels
   * @param {number[]} threads
   */
  addThreads(levels, threads) {
    const { schedule, data: { spells } } = this.profile;

    for (const thread of threads) {
      if (schedule && schedule.runs.ofThread[thread].length > 0) {
        this.addStretches(levels.running, schedule.runs, schedule.runs.ofThread[thread]);
        this.addStretches(levels.queued, schedule.waits, schedule.waits.ofThread[thread]);
        continue;
      }

      const { step, length, running, queued } = spells[thread];

      for (let i = 0, start = 0; i < step.length; i++) {
        const left = this.xOf((start += step[i]) / NS);
        const right = this.xOf((start + length[i]) / NS);

        if (running[i] > LEAST_SHARE * length[i]) add(levels.running, left, right, running[i] / (length[i] || 1));
        if (queued[i] > LEAST_SHARE * length[i]) add(levels.queued, left, right, queued[i] / (length[i] || 1));
      }
    }
  }

  /**
   * @private
   * @param {Float32Array} levels
   * @param {import("tool/page/model/schedule.js").Stretches} stretches
   * @param {Int32Array} members
   */
  addStretches(levels, stretches, members) {
    const { start, end } = stretches;
    const count = stretches.begun(members, this.view.to * NS);

    for (let i = 0; i < count; i++) add(levels, this.xOf(start[members[i]] / NS), this.xOf(end[members[i]] / NS), 1);
  }
}
