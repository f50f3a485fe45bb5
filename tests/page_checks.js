// Appended to an exported page, these use it as a person would.  The title carries the verdict.
/* global byId, timeline */
/* exported runCheck, checkControls, checkNames, checkTimeline */

function expect(holds, what) {
  if (!holds) throw new Error(`not true: ${what}`);
}

const frameNamed = (name) => [...document.querySelectorAll(".frame")].find((frame) => frame.textContent === name);
const column = (index) => [...byId("rows").rows].map((row) => row.cells[index].textContent);

function change(control, value, event) {
  byId(control).value = value;
  byId(control).dispatchEvent(new Event(event));
}

function checkControls() {
  expect(column(4)[0] === "work", "the hottest function comes first");
  frameNamed("work").click();
  expect(frameNamed("work").style.width === "100%", "a click zooms in");
  expect(frameNamed("doze_or_work").classList.contains("above"), "callers stay above");

  document.querySelector("[data-key=calls]").click();
  expect(column(4)[0] === "doze_or_work" && column(2)[0] === "2", "a heading sorts");

  change("search", "OR_WORK", "input");
  expect(column(4).join() === "doze_or_work", "the search filters the table");
  expect(frameNamed("doze_or_work").classList.contains("match"), "the search marks frames");
  change("search", "", "input");

  const dozer = [...byId("thread").options].find((option) => option.text.startsWith("dozer"));
  change("thread", dozer.value, "change");
  expect(column(4).includes("doze") && !column(4).includes("work"), "the selector chooses a thread");
}

function checkNames() {
  expect(column(4).includes("</" + "script><b>x;y"), "a function's name is text");
  expect(byId("thread").options[1].text.includes("<i>"), "a thread's name is text");
  expect(!document.querySelector("b, i"), "no name became markup");
}

// Speed is not timed: the work of one drawing is counted instead.
function checkTimeline() {
  const canvas = byId("timeline");
  const context = canvas.getContext("2d");
  const fillRect = context.fillRect.bind(context);
  const slices = timeline.tracks.reduce((sum, track) => sum + track.starts.length, 0);
  const whole = timeline.span;
  let rectangles = 0;

  expect(slices > 700000, `most of the switches are there (${slices})`);
  context.fillRect = (...box) => {
    rectangles++;
    fillRect(...box);
  };
  canvas.dispatchEvent(new KeyboardEvent("keydown", { key: "+" }));
  expect(timeline.span === whole / 2, "+ zooms in");
  expect(rectangles < 4 * canvas.width * timeline.tracks.length, "drawing goes by pixels, not by switches");
  expect(context.getImageData(600, 22, 200, 66).data.some((value) => value > 0), "something is drawn");
  for (let i = 0; i < 30; i++) canvas.dispatchEvent(new KeyboardEvent("keydown", { key: "+" }));
  expect(timeline.span === 20, "zooming stops at 20 microseconds");

  // The log says when each slice was, so pan to one and point at it.
  const row = timeline.tracks.findIndex((track) => track.starts.length > 1000);
  const { starts, ends } = timeline.tracks[row];
  const slice = starts.findIndex((start, i) => start > 100 && ends[i] > start);
  timeline.setView(starts[slice], timeline.span);
  timeline.point(171, 22 * (row + 1.5));
  expect(/on CPU \d+ for/.test(byId("pointed").textContent), "pointing describes a slice");
}

function runCheck(check) {
  try {
    check();
    document.title = "passed";
  } catch (error) {
    document.title = error.message;
  }
}
