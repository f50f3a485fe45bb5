// A profile's flame graph, with a colour for each library and a line on what it shows.
import { FILTERS } from "tool/page/model/profile.js";
import { callsOf, secondsOf, shareOf, timeOf } from "tool/page/profile/cells.js";
import { flameControls, Flames, frameColour } from "tool/page/stacks/flames.js";
import { sumByFunction, sumUnder } from "tool/page/stacks/tree.js";
import { element, fill, swatch } from "tool/page/ui/dom.js";
import { counted } from "tool/page/ui/format.js";

/** @typedef {import("tool/page/model/summary.js").Summary} Summary */

// Purple is kept for what a search finds.
const PROGRAM_HUE = 30;
const LIBRARY_HUES = [205, 130, 55, 175, 90, 0, 230];
const MOST_IN_LEGEND = 5;

/**
 * @param {import("tool/page/model/data.js").Data} data
 * @returns {Map<string, number>} by library, the one with the most frames first
 */
function chooseHues({ functions, frames, sites }) {
  const counts = new Map(functions.map(({ library }) => [library, 0]));
  const ofFunction = new Int32Array(functions.length);

  for (let frame = 0; frame < frames.site.length; frame++) ofFunction[sites.fn[frames.site[frame]]]++;
  functions.forEach(({ library }, fn) => counts.set(library, (counts.get(library) || 0) + ofFunction[fn]));

  const libraries = [...counts].filter(([library, count]) => library && count > 0).sort((a, b) => b[1] - a[1]);

  return new Map([
    ["", PROGRAM_HUE],
    ...libraries.map(([library], i) => /** @type {[string, number]} */ ([library, LIBRARY_HUES[i % LIBRARY_HUES.length]])),
  ]);
}

/**
 * @param {Summary} summary
 * @param {Summary["stacks"]} inView
 * @param {Uint8Array | null} hits
 */
function statusOf(summary, inView, hits) {
  const { tree, seconds, companion } = inView;
  const whole = { seconds: seconds.total[0], variance: companion.total[0] };
  const isZoomed = inView !== summary.stacks;

  if (!hits) return `${secondsOf(summary, whole)} s in ${isZoomed ? `view, ${shareOf(summary, whole)} of all` : "all"}`;

  const { total } = sumByFunction(tree, seconds, hits.length);
  const found = summary.rows.filter(({ fn }) => hits[fn]);
  const shown = found.filter(({ fn }) => total[fn] > 0).length;
  const unsampled = found.filter((row) => row.total.seconds === 0).length;
  const elsewhere = found.length - shown - unsampled;
  const inlined = summary.code.hasInlines ? 0 : summary.data.functions.filter(({ isInlined }, fn) => isInlined && hits[fn]).length;
  const time = { seconds: sumUnder(tree, seconds, hits), variance: sumUnder(tree, companion, hits) };
  const share = shareOf(summary, time, whole);

  return [
    `${counted(shown, "function")} found${isZoomed ? " in view" : ""}` +
      (shown > 0 ? `, on the stack for ${secondsOf(summary, time)} s (${share}${isZoomed ? " of the view" : ""})` : ""),
    elsewhere > 0 && `${elsewhere} outside the view`,
    unsampled > 0 && `${unsampled} with calls but no samples`,
    inlined > 0 && `${inlined} in inlined code, which is switched off`,
  ].filter(Boolean).join("; ");
}

/**
 * @param {import("tool/page/model/profile.js").Profile} profile
 * @param {import("tool/page/model/profile.js").Store} store
 */
export function stacksSection(profile, store) {
  const { data, names } = profile;
  const hues = chooseHues(data);
  const status = element("span", { id: "status", role: "status" });
  const flames = new Flames({
    names,
    go: (changes) => store.go(changes.fn ? { ...changes, tab: "functions" } : changes),
    tint: ({ fn }) => [hues.get(data.functions[fn].library) || 0, data.functions[fn].isInlined ? 0.3 : 0.7 + 0.1 * (fn % 4)],
    describe: ({ fn, seconds, companion }) => {
      const summary = profile.summary(store.state);
      const row = fn >= 0 && summary.row(fn);

      return [
        `${timeOf(summary, { seconds, variance: companion })}${row ? " on this path" : ""}`,
        row ? `On all paths: self ${timeOf(summary, row.self)}${row.calls > 0 ? `, calls ${callsOf(row)}` : ""}` : "",
      ];
    },
  });
  const legend = element("span", { class: "legend" }, ...[...hues].slice(0, MOST_IN_LEGEND).map(([library, hue]) =>
    swatch(frameColour(hue), library || "program")));

  store.watch([...FILTERS, "search", "direction", "zoom", "fn"], (state) => {
    const [summary, hits] = [profile.summary(state), profile.hits(state.search)];

    fill(status, statusOf(summary, flames.show(summary.stacks, state, hits, names.find(state.fn)), hits));
    legend.hidden = Boolean(hits);
  });
  return element("section", { "aria-label": "Call stacks" },
    element("div", { class: "bar" }, ...flameControls(store), flames.nextHit, status, legend), flames.element);
}
