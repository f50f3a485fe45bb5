// The bar of filters, which always says what the figures below it are of.
import { FILTERS, threadsText } from "tool/page/model/profile.js";
import { checkbox, choice, searchBox } from "tool/page/ui/controls.js";
import { element, fill } from "tool/page/ui/dom.js";
import { counted } from "tool/page/ui/format.js";

/** @typedef {import("tool/page/model/profile.js").Profile} Profile */
/** @typedef {import("tool/page/model/profile.js").Store} Store */

/**
 * @param {number[]} threads
 * @param {(thread: number) => string} labelOf
 * @returns {[string, number[]][]} those groups that have several of THREADS, but not all
 */
function groupsOf(threads, labelOf) {
  /** @type {Map<string, number[]>} */
  const groups = new Map(threads.map((thread) => [labelOf(thread), []]));

  for (const thread of threads) (groups.get(labelOf(thread)) || []).push(thread);
  return [...groups].filter(([, members]) => members.length > 1 && members.length < threads.length);
}

/**
 * @param {Profile} profile
 * @param {Store} store
 */
function threadMenu(profile, store) {
  const { included, data: { threads, processes } } = profile;
  const option = (/** @type {string} */ value, /** @type {string} */ text) => element("option", { value }, text);
  const section = (/** @type {string} */ label, /** @type {[string, number[]][]} */ groups) =>
    groups.length > 0 && element("optgroup", { label }, ...groups.map(([name, members]) =>
      option(threadsText(members), members.length > 1 ? `${name} (${counted(members.length, "thread")})` : name)));
  const processOf = (/** @type {number} */ thread) => {
    const { name, pid, rank } = processes[threads[thread].process];

    return rank === undefined ? `${name} ${pid}` : `rank ${rank}: ${name} ${pid}`;
  };
  const [usual, all, other] = [option("", ""), option("all", "All threads, idle ones too"), element("option", { hidden: true })];
  const menu = element("select", { id: "thread-menu", "aria-label": "Threads", autocomplete: "off" },
    usual,
    all,
    section("Threads", profile.inOrder.map((thread) => [profile.threadLabel(thread), [thread]])),
    section("Names", groupsOf(included, (thread) => threads[thread].name.replace(/\d+$/, "*"))),
    section("Processes", groupsOf(included, processOf)),
    other);

  menu.insertBefore(menu.querySelector("[label=Threads]") || other, other);
  menu.addEventListener("change", () => store.go({ threads: menu.value, thread: "" }));
  store.watch(["from", "to", "threads"], (state) => {
    const chosen = profile.chosenThreads(state);
    const idle = profile.idle(state);

    fill(usual, idle.length > 0 ? `All but ${counted(idle.length, "idle thread")}` : "All threads");
    all.hidden = idle.length === 0;
    other.value = threadsText(chosen);
    fill(other, counted(chosen.length, "thread"));
    menu.value = state.threads === "all" && idle.length > 0 ? "all" : other.value;
  });
  return menu;
}

/**
 * @param {Profile} profile
 * @param {Store} store
 */
function rangeInputs(profile, store) {
  const [from, to] = /** @type {const} */ (["from", "to"]).map((key) => {
    const input = element("input", {
      id: key,
      type: "number",
      step: "any",
      autocomplete: "off",
      "aria-label": `${key}, in seconds`,
      placeholder: String(Number((key === "from" ? profile.data.start : profile.data.end).toFixed(3))),
    });

    input.addEventListener("change", () => store.go({ [key]: input.value }));
    store.watch([key], (state) => (input.value = state[key]));
    return input;
  });

  return element("span", { class: "range" }, from, "to", to, "s");
}

/**
 * @param {Profile} profile
 * @param {Store} store
 */
export function filterBar(profile, store) {
  const { data } = profile;
  const none = { from: "", to: "", threads: "", time: "", search: "" };
  const clear = element("button", { id: "clear", click: () => store.go(none) }, "Clear filters");
  const bar = element("div", { class: "bar filters", role: "search" },
    searchBox(store),
    profile.included.length > 1 && threadMenu(profile, store),
    data.hasSlices && rangeInputs(profile, store),
    profile.kindsOfTime.length > 0 && choice(store, "time", "Kind of time", [["", "All time"], ...profile.kindsOfTime]),
    data.functions.some(({ isInlined }) => isInlined) && checkbox(store, "inline", "Inlined code", { zoom: "" }),
    clear);

  store.watch([...FILTERS, "search"], ({ from, to, threads, time, search }) => {
    clear.disabled = !(from || to || threads || time || search);
    bar.classList.toggle("active", !clear.disabled);
  });
  return bar;
}
