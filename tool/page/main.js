// The controls, and what they change.
/* global profile, byId, element, formatSeconds, formatShare, sumProfile, matchFunctions */
/* global drawFlames, matchedSeconds, drawTable, Timeline */

const ROWS_AT_A_TIME = 100;
const ALL_THREADS = -1;

const timeline = profile.tracks ? new Timeline() : null;
const view = {
  order: { key: "self", ascending: false },
  rowsShown: ROWS_AT_A_TIME,
  matches: null,
  zoom(node) {
    view.focus = node;
    drawFlames(view);
  },
};

function search() {
  view.matches = matchFunctions(byId("search").value);
  byId("matched").textContent = view.matches
    ? `Matched ${formatShare(matchedSeconds(view.root, view.matches), view.root.total)}` : "";
  drawFlames(view);
  drawTable(view);
}

function chooseThread() {
  const chosen = Number(byId("thread").value);
  Object.assign(view, sumProfile((thread) => chosen === ALL_THREADS || thread === chosen));
  view.focus = view.root;

  const calls = view.rows.reduce((sum, row) => sum + row.calls, 0);
  byId("summary").textContent = `${formatSeconds(view.root.total)} sampled at ${profile.rate} Hz, `
    + (calls ? `${calls.toLocaleString("en")} calls` : "no call counts");
  search();
  if (timeline) timeline.show(chosen);
}

function sortBy(key) {
  const isText = key === "name" || key === "module";
  view.order = { key, ascending: view.order.key === key ? !view.order.ascending : isText };
  drawTable(view);
}

document.title = byId("command").textContent = profile.command;
byId("notes").append(...profile.notes.slice(0, 10).map((note) => element("li", note)));
byId("thread").add(new Option("All threads", ALL_THREADS));
profile.threads.forEach(({ name, tid, selected }, position) => {
  if (selected && tid) byId("thread").add(new Option(`${name} (${tid})`, position));
});
byId("thread").onchange = chooseThread;
byId("search").oninput = search;
byId("more").onclick = () => {
  view.rowsShown *= 4;
  drawTable(view);
};
for (const button of document.querySelectorAll("th button")) button.onclick = () => sortBy(button.dataset.key);
chooseThread();
