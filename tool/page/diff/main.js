// The page that compares the runs before a change with those after it.
import { changesPanel } from "tool/page/diff/changes.js";
import { Comparison, hasChanged } from "tool/page/diff/comparison.js";
import { flameControls, Flames, frameColour } from "tool/page/stacks/flames.js";
import { checkbox, choice, searchBox } from "tool/page/ui/controls.js";
import { element, fill, note, swatch } from "tool/page/ui/dom.js";
import { fixed } from "tool/page/ui/format.js";
import { header, readData } from "tool/page/ui/header.js";
import { Store } from "tool/page/ui/store.js";

const SLOWER_HUE = 4;
const FASTER_HUE = 210;
const DEVIATIONS = 2;

/** @type {import("tool/page/diff/comparison.js").Data} */
const data = readData();
const comparison = new Comparison(data);
const store = new Store({
  search: "", all: data.showsAll ? "1" : "0", width: "after", direction: "down", zoom: "", sort: "", callers: "", callees: "", fn: "", theme: "",
});

/** @param {import("tool/page/stacks/frames.js").Frame} frame */
const sidesOf = ({ seconds, companion }) =>
  (store.state.width === "before" ? { before: seconds, after: companion } : { before: companion, after: seconds });

/**
 * A frame has a colour only if its function and this path to it both changed beyond noise.
 * @type {import("tool/page/stacks/flames.js").Options["tint"]}
 */
function tint(frame) {
  const { before, after } = sidesOf(frame);
  const change = comparison.changes.get(frame.fn);
  const size = Math.abs(after - before) / Math.max(after, before);
  const isBeyondNoise = size > data.noise && (after - before) ** 2 > DEVIATIONS ** 2 * data.sample * (after + before);

  return [after > before ? SLOWER_HUE : FASTER_HUE, change && hasChanged(change) && change.verdict !== "undecided" && isBeyondNoise ? Math.min(1.3, 0.25 + 1.5 * size) : 0];
}

function stacksSection() {
  const flames = new Flames({
    names: comparison.names,
    go: (changes) => store.go(changes),
    tint,
    describe: (frame) => {
      const { before, after } = sidesOf(frame);
      const change = frame.fn < 0 ? data : comparison.changes.get(frame.fn);

      return [`${fixed(before, 3)} s → ${fixed(after, 3)} s on this path`, change ? `On all paths: ${change.verdict}` : ""];
    },
  });

  store.watch(["search", "width", "direction", "zoom", "fn"], (state) =>
    flames.show(comparison.stacks[state.width === "before" ? "before" : "after"], state,
      comparison.names.search(state.search), comparison.names.find(state.fn)));
  return element("section", { "aria-label": "Call stacks" },
    element("div", { class: "bar" },
      choice(store, "width", "Widths", [["before", "Before"], ["after", "After"]]),
      ...flameControls(store),
      flames.nextHit,
      element("span", { class: "legend" }, swatch(frameColour(SLOWER_HUE), "more time"), swatch(frameColour(FASTER_HUE), "less time"),
        swatch("var(--muted-frame)", "within noise"))),
    flames.element);
}

/** @param {NonNullable<typeof data.gate>} gate */
function gateElement({ outcome, reason, failures }) {
  return element("div", { id: "gate", class: `notice ${outcome === "Passed" ? "better" : outcome === "Failed" ? "worse" : ""}` },
    element("strong", {}, `${outcome}: `), reason,
    failures.length > 0 && element("ul", { tabindex: 0 }, ...failures.map((text) => element("li", {}, text))));
}

fill(document.body,
  header(store, { ...data, title: `${data.before} → ${data.after}`, help: [] },
    element("p", { id: "overview", class: "lead" }, data.whole.join(" ")), note(data.runs.join(" ")), data.gate && gateElement(data.gate)),
  element("main", {},
    element("div", { class: "bar filters", role: "search" }, searchBox(store), checkbox(store, "all", "Unchanged functions too")),
    data.hasStacks && stacksSection(),
    element("section", { "aria-label": "Changes" }, changesPanel(comparison, store))));
store.start();
