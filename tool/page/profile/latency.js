// The timed functions and spans, and for one of them its histogram and its slowest calls.
import { choiceOf, chosenCall, shownTiming } from "tool/page/model/latency.js";
import { element, fill, note } from "tool/page/ui/dom.js";
import { countText, fixed } from "tool/page/ui/format.js";
import { listAndDetail } from "tool/page/ui/panels.js";
import { Table } from "tool/page/ui/table.js";

/** @typedef {import("tool/page/model/data.js").Timing} Timing */
/** @typedef {import("tool/page/model/data.js").SlowCall} SlowCall */

// One call among millions still has a bar.
const LEAST_BAR = 0.005;

/**
 * @param {import("tool/page/model/profile.js").Profile} profile
 * @param {import("tool/page/model/profile.js").Store} store
 */
export function latencyPanel(profile, store) {
  const { data } = profile;
  const shown = () => data.timings[shownTiming(data, store.state)];
  const table = new Table({
    id: "timings",
    label: "Timed calls",
    idOf: (/** @type {Timing} */ timing) => data.timings.indexOf(timing),
    pick: (timing) => store.go({ timing: String(data.timings.indexOf(timing)) }),
    columns: [
      { key: "name", title: "timed", kind: "label", cell: ({ name }) => element("span", { title: name }, name) },
      { key: "calls", title: "calls", cell: ({ calls }) => countText(calls) },
      {
        key: "unfinished",
        title: "unfinished",
        isShown: () => data.timings.some(({ unfinished }) => unfinished > 0),
        cell: ({ unfinished }) => unfinished > 0 && countText(unfinished),
      },
      ...data.lengthTitles.map((title, i) =>
        ({ key: title, title, kind: i % 2 ? "" : "minor", cell: (/** @type {Timing} */ { lengths }) => lengths[i] })),
    ],
  });
  const histogram = new Table({
    id: "histogram",
    label: "Histogram",
    idOf: (/** @type {Timing["histogram"][0]} */ row) => shown().histogram.indexOf(row),
    columns: [
      { key: "from", title: "from", cell: ({ from }) => from },
      { key: "calls", title: "calls", cell: ({ calls }) => countText(calls) },
      {
        key: "bar",
        title: "",
        kind: "label running",
        cell: () => "",
        bar: ({ calls }) => calls && Math.max(LEAST_BAR, calls / Math.max(...shown().histogram.map((row) => row.calls))),
      },
    ],
  });
  const slowest = new Table({
    id: "slowest",
    label: "Slowest calls",
    idOf: (/** @type {SlowCall} */ call) => shown().slowest.indexOf(call),
    pick: (call) => store.go(choiceOf(shownTiming(data, store.state), call)),
    columns: [
      { key: "name", title: "slowest calls", kind: "label", cell: ({ lines }) => element("span", { title: lines.join("\n") }, lines[0]) },
      { key: "from", title: "at s", cell: ({ from }) => fixed(from, 3) },
      { key: "thread", title: "thread", kind: "minor", cell: ({ thread }) => profile.threadLabel(thread) },
    ],
  });
  const heading = element("div", { class: "heading" });
  const chosen = element("div", { id: "slow-call", role: "status" });

  store.watch(["timing"], (state) => {
    const { name, finding, histogram: rows } = shown();

    table.show(data.timings, "");
    table.mark(shownTiming(data, state));
    fill(heading, element("h2", {}, name), element("p", { class: "lead" }, finding),
      note("The counts and lengths are of whole processes, whatever the filters."));
    // One empty row stands for a run of them.
    histogram.show(rows.filter(({ calls }, i) => i === 0 || calls + rows[i - 1].calls > 0), "No call was timed to its end.");
    slowest.show(shown().slowest, "No slow call is in this page.");
  });
  store.watch(["timing", "from", "to", "threads"], (state) => {
    const call = chosenCall(data, state);

    slowest.mark(call ? shown().slowest.indexOf(call) : -1);
    fill(chosen, ...(call ? call.lines.map((line, i) => element(i ? "p" : "h2", {}, line))
      : [note("Choose a slow call, here or on the timeline, to see why it was slow and to filter by its time and thread.")]));
  });
  return listAndDetail(table.element,
    element("div", { id: "timing" }, heading, element("div", { class: "pair" }, histogram.element, element("div", {}, slowest.element, chosen))), "wide");
}
