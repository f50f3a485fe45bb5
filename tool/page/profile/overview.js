// What gmon report says above its table.  It is of all that the page has, whatever the filters.
import { element, note } from "tool/page/ui/dom.js";
import { counted } from "tool/page/ui/format.js";

/** @param {import("tool/page/model/profile.js").Profile} profile */
export function overview({ data, included }) {
  // A process that ran exec is listed for each of its programs, and so is its first thread.
  const ranExec = new Set(data.processes.filter((process) => process.ranExec).map(({ pid }) => pid));
  const processes = new Set(), firstThreads = new Set();
  let threads = 0;

  for (const { process, tid, ended } of included.map((thread) => data.threads[thread])) {
    const { pid } = data.processes[process], key = ranExec.has(pid) ? `pid ${pid}` : process;

    processes.add(key);
    if (tid && tid === pid) firstThreads.add(key);
    else threads += ended || 1;
  }
  threads += firstThreads.size;

  const doubts = data.doubts.filter(Boolean).join(" ");

  if (!data.hasStacks) {
    return [note("A gmon.out has no call stacks, and so no total times; ", element("code", {}, "gmon run"),
      " records them. In libgmon's, _start stands for every caller outside the executable.")];
  }

  return [
    element("p", { id: "overview", class: "note" }, [
      `${counted(processes.size, "process", "processes")}, ${counted(threads, "thread")}, sampled at ${data.rateText}` +
        `${data.hasWaiting ? " by the wall clock, so times include waiting" : ""}; ± gives 95% intervals.`,
      `${data.balance}.`,
      data.kernel,
      data.memory,
      data.hookCost && `Counting took ${data.hookCost} a call.`,
      ...data.coverage,
    ].filter(Boolean).join(" ")),
    doubts && element("p", { class: "notice" }, doubts),
    ...(data.waits ? data.waits.deadlocks : []).map((sentence) => element("p", { class: "notice worse" }, sentence)),
  ];
}
