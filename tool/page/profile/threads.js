// The table of threads, and beside it who had the CPU while one of them waited.
import { stretchesIn } from "tool/page/model/part.js";
import { rivalsIn, waitsOf } from "tool/page/model/rivals.js";
import { NS, WAIT_PREEMPTED } from "tool/page/model/schedule.js";
import { element, fill, note } from "tool/page/ui/dom.js";
import { countText, durationText, fixed } from "tool/page/ui/format.js";
import { facts, listAndDetail, revealDetail } from "tool/page/ui/panels.js";
import { Table } from "tool/page/ui/table.js";

/** @typedef {import("tool/page/model/profile.js").Profile} Profile */
/** @typedef {import("tool/page/model/profile.js").Store} Store */
/** @typedef {import("tool/page/model/schedule.js").Schedule} Schedule */
/** @typedef {import("tool/page/model/rivals.js").Rival} Rival */
/** @typedef {import("tool/page/model/rivals.js").Part} Part */
/** @template Row @typedef {import("tool/page/ui/table.js").Column<Row>} Column */

const LONGEST_WAITS = 5;

/** @type {[key: keyof import("tool/page/model/data.js").Clocks, title: string, kind: string][]} */
const CLOCKS = [
  ["running", "running s", "running"],
  ["user", "user", "minor"],
  ["kernel", "kernel", "minor"],
  ["queued", "waiting for CPU", "queued"],
  ["blocked", "blocked s", "blocked"],
];

/**
 * The chosen one, or else the one that waited longest among those that the filter takes.
 * @param {Profile} profile
 * @param {import("tool/page/model/profile.js").State} state
 */
function shownThread(profile, state) {
  const clocks = profile.clocks(state);

  if (state.thread && profile.included.includes(Number(state.thread))) return Number(state.thread);
  return profile.orAll(profile.chosenThreads(state)).reduce((most, thread) => (most < 0 || clocks[thread].queued > clocks[most].queued ? thread : most), -1);
}

/**
 * @param {Profile} profile
 * @param {Store} store
 * @returns {Column<number>[]}
 */
function threadColumns(profile, store) {
  const { threads, processes } = profile.data;
  const clocks = (/** @type {number} */ thread) => profile.clocks(store.state)[thread];
  const life = (/** @type {number} */ thread) => clocks(thread).running + clocks(thread).queued + clocks(thread).blocked;
  const tickBox = (/** @type {number} */ thread) => element("input", {
    type: "checkbox",
    tabindex: -1,
    "aria-label": "Filter by this thread",
    checked: profile.chosenThreads(store.state).includes(thread),
    click: (event) => {
      event.stopPropagation();
      store.go({ threads: profile.toggled(store.state, thread), thread: String(thread) });
    },
  });
  /** @type {Column<number>} */
  const pid = {
    key: "pid",
    title: "pid",
    kind: "minor",
    cell: (thread) => String(processes[threads[thread].process].pid),
    order: (thread) => -processes[threads[thread].process].pid,
  };

  return [
    {
      key: "name",
      title: "thread",
      kind: "label",
      cell: (thread) => element("span", { class: "name" }, tickBox(thread),
        element("span", {}, element("span", { class: "last" }, profile.threadLabel(thread))),
        profile.idle(store.state).includes(thread) && element("span", { class: "tag" }, "idle")),
      order: (thread) => profile.threadLabel(thread),
    },
    ...(processes.length > 1 ? [pid] : []),
    ...CLOCKS.map(([key, title, kind]) => ({
      key,
      title,
      kind,
      cell: (/** @type {number} */ thread) => fixed(clocks(thread)[key], 3),
      bar: kind === "minor" ? undefined : (/** @type {number} */ thread) => clocks(thread)[key] / life(thread),
      order: (/** @type {number} */ thread) => clocks(thread)[key],
    })),
  ];
}

/**
 * @param {Profile} profile
 * @param {Store} store
 * @param {Schedule} schedule
 */
function waitTables(profile, store, schedule) {
  const { kind, cpu } = schedule.waits;
  const lengthOf = (/** @type {Part} */ { start, end }) => (end - start) / NS;
  const total = (/** @type {Part[]} */ parts) => parts.reduce((sum, part) => sum + lengthOf(part), 0);
  const totals = element("div");
  let lost = 0;
  const rivals = new Table({
    id: "rivals",
    label: "Preempted by",
    idOf: (/** @type {Rival} */ rival) => -2 - rival.count,
    columns: [
      { key: "name", title: "preempted by", kind: "label", cell: (rival) => profile.holderLabel(rival) },
      { key: "count", title: "times", hint: "How often it took the CPU", cell: ({ count }) => countText(count) },
      { key: "time", title: "had the CPU for", kind: "queued", cell: ({ ns }) => durationText(ns / NS), bar: ({ ns }) => ns / NS / lost },
    ],
  });
  const longest = new Table({
    id: "longest",
    label: "Longest waits",
    idOf: (/** @type {Part} */ { start }) => start,
    columns: [
      { key: "name", title: "longest waits: mostly for", kind: "label", cell: (part) => profile.holderLabel(rivalsIn(schedule, [part])[0]) },
      { key: "after", title: "after", kind: "minor", cell: ({ wait }) => (kind[wait] === WAIT_PREEMPTED ? "preemption" : "waking") },
      { key: "cpu", title: "on", kind: "minor", cell: ({ wait }) => schedule.cpuName(cpu[wait]) },
      { key: "start", title: "at s", cell: ({ start }) => fixed(start / NS, 3) },
      { key: "length", title: "for", cell: (part) => durationText(lengthOf(part)) },
    ],
    pick: (part) => {
      store.go({ view: [part.start / NS - lengthOf(part), part.end / NS + lengthOf(part)].map((time) => time.toFixed(6)).join() });
      window.scrollTo(0, 0);
    },
  });

  /**
   * @param {number} thread
   * @param {import("tool/page/model/part.js").Range} range
   */
  function show(thread, range) {
    const waits = waitsOf(schedule, thread, stretchesIn(profile.data, range)[thread]);
    const preemptions = waits.filter(({ wait }) => kind[wait] === WAIT_PREEMPTED);

    lost = total(preemptions);
    fill(totals, facts([
      ["preemptions", countText(preemptions.length)],
      ["lost to them", durationText(lost)],
      ["waiting after waking", durationText(total(waits.filter(({ wait }) => kind[wait] !== WAIT_PREEMPTED)))],
    ]));
    rivals.show(rivalsIn(schedule, preemptions), "It was not preempted.");
    longest.show(waits.sort((a, b) => lengthOf(b) - lengthOf(a)).slice(0, LONGEST_WAITS), "The log has no wait for a CPU.");
  }

  return { element: element("div", {}, totals, rivals.element, longest.element), show };
}

/**
 * @param {Profile} profile
 * @param {Store} store
 */
export function threadsPanel(profile, store) {
  const { data, schedule } = profile;
  const table = new Table({
    id: "threads",
    label: "Threads",
    columns: threadColumns(profile, store),
    idOf: (thread) => thread,
    sort: [store, "threadSort"],
    pick: (thread) => {
      store.go({ thread: String(thread) });
      revealDetail(panel);
    },
  });
  const heading = element("div", { class: "heading" });
  const waits = schedule && waitTables(profile, store, schedule);
  const panel = listAndDetail(table.element, element("div", { id: "thread" }, heading, waits && waits.element));

  store.watch(["from", "to", "threads", "tab"], (state) => state.tab === "threads" && table.show(profile.included, "There are no threads."));
  store.watch(["from", "to", "threads", "thread", "tab"], (state) => {
    const thread = state.tab === "threads" ? shownThread(profile, state) : -1;

    if (thread < 0) return;

    const { process, isPolled } = data.threads[thread];
    const { name, pid, host } = data.processes[process];

    table.mark(thread);
    fill(heading, element("h2", {}, profile.threadLabel(thread)),
      note(`in ${name}, process ${pid}${host && ` on ${host}`}`),
      !waits && note("To learn who had the CPU while it waited, record with ", element("code", {}, "gmon run --sched"), "."),
      isPolled && note("Perf events were refused, so this thread was polled, and who had its CPU is not known."));
    if (!waits) return;
    waits.element.hidden = isPolled;
    waits.show(thread, profile.range(state));
  });
  return panel;
}
