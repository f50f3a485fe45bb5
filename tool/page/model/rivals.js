// Who had the CPU while a thread waited for it, by the rules of tool/sched/rivals.c.
import { rank, RUN_IS_FIRST, RUN_IS_LAST, WAIT_POLLED, WAIT_PREEMPTED } from "tool/page/model/schedule.js";

/** @typedef {import("tool/page/model/schedule.js").Schedule} Schedule */

/** @typedef {{wait: number, start: number, end: number}} Part of a wait */

/**
 * THREAD is -1 for someone outside the run, whose PID is 0 if that is not known.
 * @typedef {{thread: number, name: string, pid: number, ns: number}} Share
 */

/** @typedef {Share & {count: number}} Rival COUNT is how often it was the one that took the CPU */

/**
 * A stretch in which no thread of the run is known to have had the CPU.
 * @typedef {{start: number, end: number, mayBeIdle: boolean, adjoinsUnlogged: boolean}} Gap
 */

/**
 * @param {import("tool/page/model/data.js").Cpu} cpu
 * @param {Schedule["rules"]} rules
 * @param {Gap} gap
 * @param {Share[]} shares
 */
function shareGap({ seenAt, seenPid, seenName }, rules, gap, shares) {
  const unnamed = gap.adjoinsUnlogged ? rules.unknown : gap.mayBeIdle ? rules.processOrIdle : rules.process;
  let next = rank(seenAt.length, (i) => seenAt[i], gap.start + rules.sameSwitchNs);
  let seen = next > 0 && seenAt[next - 1] + rules.sameSwitchNs >= gap.start ? next - 1 : -1;

  for (let at = gap.start; ; seen = next++) {
    const isLast = next === seenAt.length || seenAt[next] + rules.sameSwitchNs >= gap.end;
    const end = isLast ? gap.end : seenAt[next];
    const pid = seen < 0 ? 0 : seenPid[seen];

    shares.push({ thread: -1, name: pid ? seenName[seen] || rules.process : unnamed, pid, ns: end - at });
    at = end;
    if (isLast) return;
  }
}

/**
 * @param {Schedule} schedule
 * @param {Part} part
 * @returns {Share[]} starting with the one who took the CPU
 */
function shareOut({ runs, waits, cpus, runsOfCpu, threads, rules }, { wait, ...span }) {
  const cpu = cpus[waits.cpu[wait]];
  const log = runsOfCpu[waits.cpu[wait]];
  const gap = { ...span, mayBeIdle: waits.kind[wait] !== WAIT_PREEMPTED, adjoinsUnlogged: false };
  /** @type {Share[]} */
  const shares = [];

  for (let i = Math.max(0, runs.begun(log, gap.start) - 1); i < log.length && runs.start[log[i]] < gap.end; i++) {
    const run = log[i];
    const thread = runs.thread[run];
    const end = Math.min(runs.end[run], gap.end);

    if (thread === waits.thread[wait] || end < gap.start) continue;
    if (runs.start[run] > gap.start + rules.sameSwitchNs) {
      const adjoinsUnlogged = gap.adjoinsUnlogged || Boolean(runs.kind[run] & RUN_IS_FIRST);

      shareGap(cpu, rules, { ...gap, end: runs.start[run], adjoinsUnlogged }, shares);
      gap.start = runs.start[run];
    }
    shares.push({ thread, name: threads[thread].name, pid: 0, ns: end - gap.start });
    gap.start = end;
    gap.adjoinsUnlogged = Boolean(runs.kind[run] & RUN_IS_LAST);
  }
  if (shares.length === 0 || gap.end > gap.start + rules.sameSwitchNs) shareGap(cpu, rules, gap, shares);
  else shares[shares.length - 1].ns += gap.end - gap.start;
  return shares;
}

/**
 * @param {Schedule} schedule
 * @param {Part[]} parts
 * @returns {Rival[]} the one that had the CPU longest first
 */
export function rivalsIn(schedule, parts) {
  /** @type {Map<number | string, Rival>} */
  const rivals = new Map();

  for (const part of parts) {
    shareOut(schedule, part).forEach((share, position) => {
      const key = share.thread < 0 ? `${share.pid} ${share.name}` : share.thread;
      let rival = rivals.get(key);

      if (!rival) rivals.set(key, (rival = { ...share, ns: 0, count: 0 }));
      rival.ns += share.ns;
      rival.count += Number(position === 0);
    });
  }
  return [...rivals.values()].sort((a, b) => b.ns - a.ns);
}

/**
 * A thread's waits that reach into STRETCHES, cut down to each as gmon sched cuts them to its range.
 * @param {Schedule} schedule
 * @param {number} thread
 * @param {number[][]} stretches
 * @returns {Part[]}
 */
export function waitsOf({ waits: { ofThread, kind, start, end } }, thread, stretches) {
  const parts = [];

  for (const wait of ofThread[thread].filter((each) => kind[each] !== WAIT_POLLED)) {
    for (let i = rank(stretches.length, (at) => stretches[at][1], start[wait]); i < stretches.length; i++) {
      const [from, to] = stretches[i];

      if (start[wait] < from && end[wait] <= from) break;
      parts.push({ wait, start: Math.max(start[wait], from), end: Math.min(end[wait], to) });
    }
  }
  return parts;
}
