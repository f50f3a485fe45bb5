// The timeline with its controls and its legend.
import { hasCalls } from "tool/page/timeline/paint.js";
import { Timeline } from "tool/page/timeline/timeline.js";
import { choice } from "tool/page/ui/controls.js";
import { element, fill, note, swatch } from "tool/page/ui/dom.js";
import { durationText } from "tool/page/ui/format.js";

/** @typedef {import("tool/page/model/profile.js").Profile} Profile */

/** @type {[string, string][]} */
export const TIMELINE_HELP = [
  ["Timeline", "Drag to choose a range of time; its ends snap to marks, and a click clears it. " +
    "Click a name to choose that thread, with Ctrl to add it, or a slow call to choose its time and thread. " +
    "Ctrl and the wheel zoom, and Shift and the wheel pan."],
  ["Timeline keys", "Up and Down move, Enter chooses a thread, and Space adds one. + and - zoom, Left and Right pan, " +
    "r makes what is in view the range, and Escape shows the whole run."],
];

/**
 * @param {Profile} profile
 * @param {boolean} showsCpus
 */
function legendOf(profile, showsCpus) {
  const { schedule } = profile;

  if (showsCpus) return ["A colour for each thread", swatch("var(--blocked)", "idle, or another process")];
  return [
    swatch("var(--running)", "running"),
    swatch("var(--queued)", "waiting for a CPU"),
    swatch("var(--blocked)", "blocked"),
    hasCalls(profile) && swatch("var(--slow)", "slow call"),
    schedule && schedule.gaps.length > 0 && swatch("var(--unknown)", "not known"),
  ];
}

/**
 * @param {Profile} profile
 * @param {import("tool/page/model/profile.js").State} state
 */
function hintOf(profile, state) {
  if (!profile.data.hasSlices) return "Drag to zoom. This profile has no slices of time to filter by.";
  if (!profile.hasRange(state)) return "Drag to choose a range of time.";

  const { from, to } = profile.range(state);
  const error = profile.edgeError(state);

  if (to <= from) return "The range ends before it begins.";
  return error > 0 ? `Time is kept in slices, so each edge is off by up to ${durationText(error)}.` : "The edges are exact.";
}

/**
 * @param {Profile} profile
 * @param {import("tool/page/model/profile.js").Store} store
 */
export function timelineSection(profile, store) {
  const { data, schedule } = profile;
  const timeline = new Timeline(profile, store);
  const legend = element("span", { class: "legend" });
  const hint = element("span", { id: "range-hint", class: "faint" });
  const zoomToRange = () => {
    const { from, to } = profile.range(store.state);
    const margin = (Math.min(to, data.end) - Math.max(from, data.start)) / 20;

    timeline.zoomTo([Math.max(from, data.start) - margin, Math.min(to, data.end) + margin]);
  };
  const zoomIn = element("button", { click: zoomToRange }, "Zoom to range");
  const zoomOut = element("button", { click: () => store.go({ view: "" }) }, "Whole run");

  store.watch(["rows"], () => fill(legend, ...legendOf(profile, timeline.showsCpus)));
  store.watch(["from", "to", "threads", "view"], (state) => {
    zoomIn.disabled = !profile.hasRange(state);
    zoomOut.disabled = !state.view;
    fill(hint, hintOf(profile, state));
  });
  return element("section", { "aria-label": "Timeline" },
    element("div", { class: "bar" },
      schedule && schedule.runsOfCpu.some(({ length }) => length > 0) && choice(store, "rows", "Rows", [["threads", "By thread"], ["cpus", "By CPU"]]),
      data.hasSlices && zoomIn, zoomOut, hint, legend),
    timeline.element,
    profile.included.length > 1 && data.scaling.length > 0 && note("Unfiltered: ", element("span", { id: "scaling" }, data.scaling.join(" "))));
}
