// What gmon report says above its table.  It is of all that the page has, whatever the filters.
import { element, note } from "tool/page/ui/dom.js";
import { counted } from "tool/page/ui/format.js";

/** @param {import("tool/page/model/profile.js").Profile} profile */
export function overview({ data, included }) {
  const processes = new Set(included.map((thread) => data.threads[thread].process));
  const threads = included.reduce((sum, thread) => sum + (data.threads[thread].ended || 1), 0);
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
