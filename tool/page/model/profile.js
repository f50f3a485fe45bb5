// A profile as the reader's choices show it.  Each view asks here, and so all of them agree.
import { clocksIn } from "tool/page/model/clocks.js";
import { makeCode } from "tool/page/model/code.js";
import { idleThreads } from "tool/page/model/idle.js";
import { isInPart } from "tool/page/model/kernel.js";
import { edgeError, makePart, sharesOfSlices } from "tool/page/model/part.js";
import { NS, Schedule } from "tool/page/model/schedule.js";
import { Summary } from "tool/page/model/summary.js";
import { Names } from "tool/page/ui/names.js";
import { remembered } from "tool/page/ui/store.js";

/** @typedef {import("tool/page/model/part.js").Range} Range */

/** What the URL holds, with the values that it leaves out. */
export const DEFAULTS = {
  from: "",
  to: "",
  /** Positions, as in "0,4-7"; or "all", which takes the idle ones too. */
  threads: "",
  time: "",
  inline: "0",
  search: "",
  direction: "down",
  zoom: "",
  tab: "functions",
  /** The orders of the tables of functions, callers, callees and threads. */
  sort: "self",
  callers: "",
  callees: "",
  threadSort: "running",
  fn: "",
  thread: "",
  timing: "0",
  object: "",
  rows: "threads",
  /** The seconds that the timeline is zoomed to, as in "1.5,2". */
  view: "",
  theme: "",
};

/** @typedef {keyof typeof DEFAULTS} Key */
/** @typedef {Record<Key, string>} State */
/** @typedef {import("tool/page/ui/store.js").Store<Key>} Store */

/** @type {Key[]} those that the summary depends on */
export const FILTERS = ["from", "to", "threads", "time", "inline"];

/**
 * @param {number[]} threads in rising order
 * @returns {string} for the state
 */
export const threadsText = (threads) =>
  threads.map((thread, i) =>
    (threads[i - 1] !== thread - 1 ? `,${thread}` : threads[i + 1] !== thread + 1 ? `-${thread}` : "")).join("").slice(1);

/**
 * @param {string} text
 * @param {number} otherwise
 */
const numberOr = (text, otherwise) => (text && Number.isFinite(Number(text)) ? Number(text) : otherwise);

/**
 * @param {import("tool/page/model/data.js").Data} data
 * @returns {[value: string, text: string][]} those that it can be filtered by
 */
function kindsOfTime({ hasWaiting, samples }) {
  /** @type {[string, string][][]} */
  const [states, parts] = [[["running", "Running"], ["waiting", "Waiting"]], [["kernel", "Kernel"], ["faults", "Page faults"]]];

  return [...(hasWaiting ? states : []), ...parts.filter(([part]) => samples.mode.some((mode) => isInPart(part, mode)))];
}

export class Profile {
  /** @param {import("tool/page/model/data.js").Data} data */
  constructor(data) {
    /** @type {import("tool/page/model/code.js").Code[]} */
    const codes = [];
    const starts = data.processes.map(() => Infinity);

    for (const { process, start } of data.threads) starts[process] = Math.min(starts[process], start);
    this.data = data;
    this.names = new Names(data.functions);
    this.schedule = data.schedule && new Schedule(data.schedule, data);
    this.included = data.threads.flatMap(({ isIncluded }, thread) => (isIncluded ? [thread] : []));
    /** The same, by process and then in the order that they began. */
    this.inOrder = [...this.included].sort((a, b) => {
      const [one, other] = [data.threads[a], data.threads[b]];

      return (data.processes[one.process].rank || 0) - (data.processes[other.process].rank || 0) ||
        starts[one.process] - starts[other.process] || one.process - other.process || one.start - other.start || one.tid - other.tid;
    });
    this.kindsOfTime = kindsOfTime(data);
    /** Of all threads, whichever are chosen. */
    this.marks = data.threads.flatMap(({ marks }) => marks).sort((a, b) => a.time - b.time);
    this.hits = remembered((/** @type {string} */ typed) => this.names.search(typed));
    /** @private */
    this.rangeOf = remembered((/** @type {number} */ from, /** @type {number} */ to) => ({ from, to }));
    /** @private */
    this.clocksOf = remembered(clocksIn);
    /** @private */
    this.idleIn = remembered((/** @type {Range} */ range) => idleThreads(data, sharesOfSlices(data, range)));
    /** @private */
    this.threadsOf = remembered((/** @type {string} */ text) => {
      const spans = text.split(",").map((span) => span.split("-").map((end) => numberOr(end, NaN)));

      return this.included.filter((thread) => spans.some(([first, last = first]) => thread >= first && thread <= last));
    });
    /** @private */
    this.summaryOf = remembered((
      /** @type {Range} */ range, /** @type {string} */ threads, /** @type {string} */ time, /** @type {number} */ inline,
    ) => {
      codes[inline] = codes[inline] || makeCode(data, inline === 1);
      return new Summary(data, codes[inline], makePart(data, this.filterOf(range, threads, time)));
    });
  }

  /**
   * @param {State} state
   * @returns {Range} with no end where none was chosen
   */
  range({ from, to }) {
    const { hasSlices, runEnd } = this.data;
    // As on the command line, a negative time counts from the end.
    const [first, last] = [numberOr(hasSlices ? from : "", -Infinity), numberOr(hasSlices ? to : "", Infinity)]
      .map((time) => (time < 0 ? time + runEnd : time));

    return this.rangeOf(first, last);
  }

  /** @param {State} state */
  edgeError(state) {
    return edgeError(this.data, this.filterOf(this.range(state), state.threads, ""));
  }

  /**
   * @param {State} state
   * @returns {number[]} the threads that only waited for work in its range
   */
  idle(state) {
    return this.idleIn(this.range(state));
  }

  /** @param {State} state */
  hasRange(state) {
    return Object.values(this.range(state)).some(Number.isFinite);
  }

  /**
   * @param {State} state
   * @returns {number[]} none, if all of them count
   */
  chosenThreads(state) {
    return this.threadsOf(state.threads);
  }

  /** @param {number[]} chosen */
  orAll(chosen) {
    return chosen.length > 0 ? chosen : this.included;
  }

  /**
   * @param {State} state
   * @param {number} thread
   * @returns {string} the state's threads, with THREAD added or taken away
   */
  toggled(state, thread) {
    const chosen = new Set(this.chosenThreads(state));

    if (!chosen.delete(thread)) chosen.add(thread);
    return threadsText([...chosen].sort((a, b) => a - b));
  }

  /** @param {State} state */
  summary(state) {
    return this.summaryOf(this.range(state), state.threads, this.kindsOfTime.some(([kind]) => kind === state.time) ? state.time : "", Number(state.inline === "1"));
  }

  /** @param {State} state */
  clocks(state) {
    return this.clocksOf(this.data, this.range(state));
  }

  /**
   * The function to show in detail: the chosen one, or else the hottest that the search finds.
   * @param {State} state
   */
  shownFunction(state) {
    const chosen = this.names.find(state.fn);
    const hits = this.hits(state.search);
    const hottest = this.summary(state).rows.find(({ fn }) => !hits || hits[fn]);

    return chosen >= 0 ? chosen : hottest ? hottest.fn : -1;
  }

  /**
   * The log follows a thread through its exit, after libgmon has counted it as ended.
   * @param {number} thread
   */
  lifeOf(thread) {
    const { start, end } = this.data.threads[thread];
    const runs = this.schedule ? this.schedule.runs.ofThread[thread] : [];

    return { start, end: this.schedule && runs.length > 0 ? Math.max(end, this.schedule.runs.end[runs[runs.length - 1]] / NS) : end };
  }

  /** @param {import("tool/page/model/rivals.js").Share} holder */
  holderLabel({ thread, name, pid }) {
    return thread >= 0 ? this.threadLabel(thread) : pid ? `${name} (process ${pid})` : name;
  }

  /** @param {number} thread */
  threadLabel(thread) {
    const { name, tid, ended, process } = this.data.threads[thread];
    const { rank, pid } = this.data.processes[process];
    // The profiler's own thread has no id.
    const which = ended > 0 ? `(${ended} ended threads)` : tid || `(process ${pid})`;

    return `${name} ${which}${rank === undefined ? "" : ` (rank ${rank})`}`;
  }

  /**
   * @private
   * @param {Range} range
   * @param {string} threads as in the state
   * @param {string} time
   * @returns {import("tool/page/model/part.js").Filter}
   */
  filterOf(range, threads, time) {
    const chosen = this.threadsOf(threads);
    const takesCalls = new Uint8Array(this.data.threads.length).fill(Number(chosen.length === 0));

    for (const thread of chosen) takesCalls[thread] = 1;

    const takesSamples = takesCalls.slice();

    if (chosen.length === 0 && threads !== "all") for (const thread of this.idleIn(range)) takesSamples[thread] = 0;
    return { range, time, takesCalls, takesSamples };
  }
}
