// The page of one profile.
import { DEFAULTS, Profile } from "tool/page/model/profile.js";
import { filterBar } from "tool/page/profile/filters.js";
import { functionsPanel } from "tool/page/profile/functions.js";
import { latencyPanel } from "tool/page/profile/latency.js";
import { overview } from "tool/page/profile/overview.js";
import { stacksSection } from "tool/page/profile/stacks.js";
import { threadsPanel } from "tool/page/profile/threads.js";
import { waitsPanel } from "tool/page/profile/waits.js";
import { TIMELINE_HELP, timelineSection } from "tool/page/timeline/section.js";
import { choice } from "tool/page/ui/controls.js";
import { element, fill } from "tool/page/ui/dom.js";
import { header, readData } from "tool/page/ui/header.js";
import { Store } from "tool/page/ui/store.js";

/** @type {import("tool/page/model/data.js").Data} */
const data = readData();
const hasTimeline = data.hasStacks && data.end > data.start;

export const profile = new Profile(data);
const store = new Store({ ...DEFAULTS, inline: data.startsInlined ? "1" : "0" });

const tabs = [
  { key: "functions", title: "Functions", panel: functionsPanel(profile, store) },
  data.hasStacks && { key: "threads", title: "Threads", panel: threadsPanel(profile, store) },
  data.waits && { key: "waits", title: "Waits", panel: waitsPanel(profile, store, data.waits) },
  data.timings.length > 0 && { key: "latency", title: "Latency", panel: latencyPanel(profile, store) },
].flatMap((tab) => tab || []);

// First of all, since a hidden table cannot be measured or scrolled.
store.watchers.unshift({
  keys: ["tab"],
  show: (state) => tabs.forEach((tab) => (tab.panel.hidden = tab !== (tabs.find(({ key }) => key === state.tab) || tabs[0]))),
});
fill(document.body,
  header(store, { ...data, title: data.command, help: hasTimeline ? TIMELINE_HELP : [] }, ...overview(profile)),
  element("main", {},
    filterBar(profile, store),
    hasTimeline && timelineSection(profile, store),
    data.hasStacks && stacksSection(profile, store),
    element("section", { "aria-label": "Tables" },
      tabs.length > 1 && element("div", { class: "bar" }, choice(store, "tab", "Table", tabs.map(({ key, title }) => [key, title]))),
      ...tabs.map(({ panel }) => panel))));
store.start();
