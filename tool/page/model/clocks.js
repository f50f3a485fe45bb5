// Each thread's time running, waiting for a CPU and blocked, by the rules of tool/model/range.c.
import { nanosecondsOf, takenSlices } from "tool/page/model/part.js";
import { NS } from "tool/page/model/schedule.js";

/** @typedef {import("tool/page/model/data.js").Clocks} Clocks */

/**
 * @param {import("tool/page/model/data.js").Data} data
 * @param {import("tool/page/model/part.js").Range} range
 * @returns {Clocks[]} by thread
 */
export function clocksIn(data, range) {
  const { slices, threads } = data;

  if (range.from === -Infinity && range.to === Infinity) return threads;

  const [first, last] = nanosecondsOf(range);
  const sums = threads.map(() => ({ running: 0, user: 0, queued: 0 }));

  takenSlices(data, range).forEach((isTaken, slice) => {
    const sum = sums[slices.thread[slice]];

    sum.running += isTaken * slices.running[slice];
    sum.user += isTaken * slices.user[slice];
    sum.queued += isTaken * slices.queued[slice];
  });
  return threads.map((thread, i) => {
    const { running, queued } = sums[i];
    const user = Math.min(sums[i].user, running);
    const alive = (thread.stretches || data.stretches).reduce((sum, { from, to }) => sum + Math.max(0,
      Math.min(Math.round(Math.min(to, thread.end) * NS), last) - Math.max(Math.round(Math.max(from, thread.start) * NS), first)), 0);
    // A sum of ended threads has no one life.
    const blocked = thread.ended > 0 ? thread.blocked * (running / thread.running || 0) : Math.max(0, alive - running - queued);

    return { running: running / NS, user: user / NS, kernel: (running - user) / NS, queued: queued / NS, blocked: blocked / NS };
  });
}
