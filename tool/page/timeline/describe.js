// Words for what is under the pointer in the timeline.
import { rivalsIn } from "tool/page/model/rivals.js";
import { NS, rank, WAIT_POLLED, WAIT_PREEMPTED } from "tool/page/model/schedule.js";
import { clamp } from "tool/page/ui/dom.js";
import { durationText, fixed } from "tool/page/ui/format.js";

/** @typedef {import("tool/page/model/schedule.js").Schedule} Schedule */
/** @typedef {import("tool/page/model/schedule.js").Stretches} Stretches */
/** @typedef {import("tool/page/timeline/tracks.js").Tracks} Tracks */

const MARK_PIXELS = 4;

/** @param {number} share */
const percent = (share) => `${Math.round(100 * clamp(share, 0, 1))}%`;

/**
 * The last of MEMBERS to begin by TIME, or -1; when it ended; and when the next begins.
 * @param {Stretches} stretches
 * @param {Int32Array} members
 * @param {number} time in seconds, as are the results
 */
function around(stretches, members, time) {
  const begun = stretches.begun(members, time * NS);
  const last = begun > 0 ? members[begun - 1] : -1;

  return {
    last,
    length: last < 0 ? 0 : (stretches.end[last] - stretches.start[last]) / NS,
    end: last < 0 ? -Infinity : stretches.end[last] / NS,
    next: begun < members.length ? stretches.start[members[begun]] / NS : Infinity,
  };
}

/**
 * @param {Tracks} tracks
 * @param {Schedule} schedule
 * @param {number} thread
 * @param {number} time
 * @returns {{length: number, text: string}} the stretch of the log that TIME is in
 */
function stateAt({ profile }, schedule, thread, time) {
  const { runs, waits, gaps } = schedule;
  const run = around(runs, runs.ofThread[thread], time);
  const wait = around(waits, waits.ofThread[thread], time);
  const { start, end } = profile.lifeOf(thread);

  if (run.end > time) return { length: run.length, text: `Running on ${schedule.cpuName(runs.cpu[run.last])} for ${durationText(run.length)}` };
  if (wait.end > time) {
    const kind = waits.kind[wait.last];
    const cause = kind === WAIT_PREEMPTED ? "after a preemption" : "after waking";
    const text = `Waiting for ${schedule.cpuName(waits.cpu[wait.last])} for ${durationText(wait.length)} ${cause}`;
    const [holder] = rivalsIn(schedule, [{ wait: wait.last, start: waits.start[wait.last], end: waits.end[wait.last] }]);

    return { length: wait.length, text: kind === WAIT_POLLED ? "" : `${text}, mostly for ${profile.holderLabel(holder)}` };
  }
  if (gaps.some((gap) => gap.thread === thread && gap.start <= time && time < gap.end)) {
    return { length: Infinity, text: "Not known: switches were lost here" };
  }

  const length = Math.min(run.next, wait.next, end) - Math.max(run.end, wait.end, start);

  return { length, text: run.last < 0 ? "Starting, before its log begins" : `Blocked for ${durationText(length)}` };
}

/**
 * @param {Tracks} tracks
 * @param {number} thread
 * @param {number} x
 */
function momentOf(tracks, thread, x) {
  const { schedule, data } = tracks.profile;
  const { start, end } = tracks.profile.lifeOf(thread);
  const { running, queued } = tracks.ofThread(thread);
  const time = tracks.timeAt(x + 0.5);

  if (time < start || time > end) return time < start ? "Not yet started" : "Ended";

  const hasLog = schedule && schedule.runs.ofThread[thread].length > 0;
  const state = hasLog && !data.threads[thread].isPolled && stateAt(tracks, schedule, thread, time);

  return state && state.length * tracks.scale >= 1 ? state.text
    : `${hasLog ? "Here" : data.hasSlices ? "About here" : "On average"}: ${percent(running[x])} running, ${percent(queued[x])} waiting for a CPU, ${percent(1 - running[x] - queued[x])} blocked`;
}

/**
 * @param {Tracks} tracks
 * @param {number} x
 * @param {{time: number, label: string}[]} marks in order
 * @returns {{time: number, label: string} | undefined} the nearest, if it is near
 */
export function markNear(tracks, x, marks = tracks.profile.marks) {
  const distance = (/** @type {{time: number}} */ { time }) => Math.abs(tracks.xOf(time) - x);
  const before = rank(marks.length, (i) => marks[i].time, tracks.timeAt(x));

  return marks.slice(Math.max(0, before - 1), before + 1).filter((mark) => distance(mark) <= MARK_PIXELS).sort((a, b) => distance(a) - distance(b))[0];
}

/** @param {ReturnType<typeof markNear>} mark */
function markText(mark) {
  return mark && `Mark “${mark.label}” at ${fixed(mark.time, 3)} s`;
}

/**
 * @param {Tracks} tracks
 * @param {import("tool/page/model/profile.js").State} state
 * @param {number} thread
 * @param {number} x negative for the thread's label
 */
export function describeThread(tracks, state, thread, x) {
  const { profile } = tracks;
  const { running, queued, blocked } = profile.clocks(state)[thread];

  return [
    profile.threadLabel(thread),
    x >= 0 && markText(markNear(tracks, x, profile.data.threads[thread].marks)),
    x >= 0 && momentOf(tracks, thread, x),
    `${profile.hasRange(state) ? "In the range" : "In all"}: running ${durationText(running)}, ` +
      `waiting for a CPU ${durationText(queued)}, blocked ${durationText(blocked)}`,
  ];
}

/**
 * @param {Tracks} tracks
 * @param {number[]} threads
 * @param {number} x
 */
export function describeSum(tracks, threads, x) {
  const { running, queued } = tracks.ofThreads(threads);

  return [
    `${fixed(tracks.timeAt(x), tracks.decimals)} s`,
    markText(markNear(tracks, x)),
    `Threads running: ${fixed(running[x], 1)}; waiting for a CPU: ${fixed(queued[x], 1)}`,
    tracks.profile.data.spun.thread.length > 0 ? "Threads that spin are not counted" : "",
  ];
}

/**
 * @param {Tracks} tracks
 * @param {Schedule} schedule
 * @param {number} cpu
 * @param {number} x negative for the CPU's label
 */
export function describeCpu(tracks, schedule, cpu, x) {
  const { profile } = tracks;
  const { seenAt, seenPid, seenName } = schedule.cpus[cpu];
  const { running, holder = [] } = tracks.ofCpu(cpu);
  const time = tracks.timeAt(x + 0.5);
  const run = around(schedule.runs, schedule.runsOfCpu[cpu], time);
  const seen = rank(seenAt.length, (i) => seenAt[i], time * NS) - 1;
  const title = schedule.cpuName(cpu);

  if (x < 0) return [title, `This run had it for ${percent(running.reduce((sum, level) => sum + level, 0) / tracks.width)} of the time in view`];
  if (run.end > time && run.length * tracks.scale >= 1) {
    return [title, `${profile.threadLabel(schedule.runs.thread[run.last])} ran for ${durationText(run.length)}`];
  }
  if (holder[x] >= 0) return [title, `This run had ${percent(running[x])} of it here; the longest turn was that of ${profile.threadLabel(holder[x])}`];
  return [
    title,
    "Idle, or running another process",
    seen >= 0 && seenPid[seen] > 0 && seenAt[seen] / NS >= run.end - 1e-4 && `${seenName[seen]} (process ${seenPid[seen]}) took it from this run`,
  ];
}
