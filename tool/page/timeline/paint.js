// Drawing the timeline: a ruler, the sum of the chosen threads, and a row for each thread or CPU.
import { paintCalls } from "tool/page/timeline/calls.js";
import { fitText } from "tool/page/ui/canvas.js";
import { clamp } from "tool/page/ui/dom.js";

/** @typedef {import("tool/page/ui/canvas.js").Surface} Surface */
/** @typedef {import("tool/page/timeline/tracks.js").Tracks} Tracks */

/**
 * @typedef {object} Scene
 * @property {Tracks} tracks
 * @property {number} gutter the width of the labels
 * @property {boolean} showsCpus
 * @property {number[]} rows threads or CPUs
 * @property {number[]} chosen the threads that the filter takes, or none for all
 * @property {import("tool/page/model/part.js").Range} range
 * @property {import("tool/page/model/data.js").SlowCall} [chosenCall]
 * @property {number} cursor the row that the keyboard is on, or -1
 */

const RULER = 16;
const SUM = 44;
export const ROW = 17;
const PIXELS_PER_TICK = 90;
const MOST_GUIDES = 4;
const DIMMED = 0.35;
const NARROWEST_LABEL = 30;
export const CALL_STRIP = 5;

/** @param {Tracks["profile"]} profile */
export const hasCalls = ({ data }) => data.timings.some(({ slowest }) => slowest.length > 0);

/**
 * How much lies above the rows: the ruler, the sum, the marks' labels, and last the slow calls.
 * @param {Tracks["profile"]} profile
 */
export const headOf = (profile) => RULER + SUM + ROW * (Number(profile.marks.length > 0) + Number(hasCalls(profile)));

/**
 * Neighbouring pixels of one height are one rectangle.  Anything at all gets a pixel.
 * @param {CanvasRenderingContext2D} context
 * @param {number} width
 * @param {number} bottom
 * @param {(x: number) => number} heightAt
 * @param {(x: number) => string} colourAt
 */
function paintColumns(context, width, bottom, heightAt, colourAt) {
  const roundedAt = (/** @type {number} */ x) => (heightAt(x) > 0 ? Math.max(1, Math.round(heightAt(x))) : 0);

  for (let left = 0, right = 1; left < width; left = right++) {
    const height = roundedAt(left);

    if (height === 0) continue;

    const colour = colourAt(left);

    while (right < width && roundedAt(right) === height && colourAt(right) === colour) right++;
    context.fillStyle = colour;
    context.fillRect(left, bottom - height, right - left, height);
  }
}

/**
 * @param {Surface} surface
 * @param {import("tool/page/timeline/tracks.js").Levels} levels
 * @param {number} y
 * @param {number} height
 * @param {number} full the level that fills HEIGHT
 */
function paintLevels({ context, colour }, { running, queued }, y, height, full) {
  const scaled = (/** @type {number} */ level) => Math.min(1, level / full) * height;
  const [ofQueued, ofRunning] = [colour("queued"), colour("running")];

  paintColumns(context, running.length, y + height, (x) => queued[x] && scaled(running[x] + queued[x]), () => ofQueued);
  paintColumns(context, running.length, y + height, (x) => scaled(running[x]), () => ofRunning);
}

/**
 * @param {Surface} surface
 * @param {Tracks} tracks
 * @param {import("tool/page/model/data.js").Thread["marks"]} marks
 * @param {number} y
 * @param {number} height
 */
function paintMarks({ context, colour }, tracks, marks, y, height) {
  const places = [...new Set(marks.map(({ time }) => Math.round(tracks.xOf(time))))].filter((x) => x >= 0 && x <= tracks.width);
  // Marks at every pixel must not hide the row.
  const length = places.length > tracks.width / 20 ? 3 : height;

  context.fillStyle = colour("text");
  for (const x of places) {
    context.fillRect(x, y, 1, length);
    context.fillRect(x - 1, y, 3, 3);
  }
}

/**
 * A label has the room up to the next mark; or if that is too little, back to the label before.
 * @param {Surface} surface
 * @param {Tracks} tracks
 * @param {number} y
 */
function paintMarkLabels({ context }, tracks, y) {
  const marks = tracks.profile.marks.map(({ time, label }) => ({ x: Math.round(tracks.xOf(time)), label })).filter(({ x }) => x >= 0 && x <= tracks.width);
  let taken = 0;

  marks.forEach(({ x, label }, i) => {
    const [before, after] = [x - taken - 8, (i + 1 < marks.length ? marks[i + 1].x : tracks.width) - x - 8];
    const goesBefore = after < NARROWEST_LABEL && before > after;
    const room = goesBefore ? before : after;
    const text = room >= NARROWEST_LABEL ? fitText(context, label, room) : "";
    const width = text ? context.measureText(text).width : 0;

    if (text) context.fillText(text, goesBefore ? x - 4 - width : x + 4, y + ROW / 2 - 1);
    taken = goesBefore ? x : x + 4 + width;
  });
}

/**
 * @param {Surface} surface
 * @param {Tracks} tracks
 * @param {number} thread
 * @param {number} y
 */
function paintThread(surface, tracks, thread, y) {
  const { context, colour } = surface;
  const { data, schedule } = tracks.profile;
  const band = (/** @type {{start: number, end: number}} */ { start, end }, /** @type {string} */ name) => {
    const left = Math.max(0, tracks.xOf(start));
    const right = Math.min(tracks.width, tracks.xOf(end));

    context.fillStyle = colour(name);
    if (right >= left) context.fillRect(left, y, Math.max(1, right - left), ROW - 2);
  };

  band(tracks.profile.lifeOf(thread), "blocked");
  for (const gap of schedule ? schedule.gaps : []) if (gap.thread === thread) band(gap, "unknown");
  paintLevels(surface, tracks.ofThread(thread), y, ROW - 2, 1);
  paintMarks(surface, tracks, data.threads[thread].marks, y, ROW - 2);
}

/**
 * @param {Surface} surface
 * @param {Scene} scene
 * @param {number} cpu
 * @param {number} y
 */
function paintCpu({ context, colour }, { tracks, chosen }, cpu, y) {
  const { running, holder = [] } = tracks.ofCpu(cpu);
  const isChosen = new Set(chosen);
  const other = colour("unknown");

  context.fillStyle = colour("blocked");
  context.fillRect(0, y, tracks.width, ROW - 2);
  paintColumns(context, tracks.width, y + ROW - 2, (x) => Math.min(1, running[x]) * (ROW - 2),
    (x) => (chosen.length === 0 || isChosen.has(holder[x]) ? `hsl(${(holder[x] * 137 + 150) % 360}, 55%, 52%)` : other));
}

/**
 * @param {Surface} surface
 * @param {Tracks} tracks
 */
function paintRuler({ context, colour }, tracks) {
  const least = PIXELS_PER_TICK / tracks.scale;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) || 10);
  const decimals = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));

  context.fillStyle = colour("faint");
  for (let tick = Math.ceil(tracks.view.from / step); tick * step < tracks.view.to; tick++) {
    const x = Math.round(tracks.xOf(tick * step));
    const text = `${(tick * step).toFixed(decimals)} s`;

    context.fillRect(x, 2, 1, RULER - 3);
    if (x + 4 + context.measureText(text).width < tracks.width) context.fillText(text, x + 4, RULER / 2);
  }
}

/**
 * What is outside the range is veiled.
 * @param {Surface} surface
 * @param {Scene} scene
 */
function paintRange({ context, height, colour }, { tracks, range }) {
  const [left, right] = [range.from, range.to].map((time) => Math.round(clamp(tracks.xOf(time), -2, tracks.width + 2)));

  context.fillStyle = colour("veil");
  context.fillRect(0, RULER, Math.max(0, left), height);
  context.fillRect(Math.max(0, right), RULER, tracks.width, height);
  context.fillStyle = colour("accent");
  for (const x of [left, right]) if (x >= 0) context.fillRect(x - 1, 0, 2, height);
}

/**
 * How many of the chosen threads were running, and how many more were waiting for a CPU.
 * @param {Surface} surface
 * @param {Scene} scene
 */
function paintSum(surface, { tracks, gutter, chosen }) {
  const { context, colour } = surface;
  const levels = tracks.ofThreads(tracks.profile.orAll(chosen));
  const peak = Math.ceil(levels.running.reduce((most, level, x) => Math.max(most, level + levels.queued[x] - 0.01), 1));
  const [top, height] = [RULER + 1, SUM - 4];
  const step = Math.ceil(peak / MOST_GUIDES);

  context.fillStyle = colour("line");
  for (let level = peak; level >= 0; level -= step) context.fillRect(0, Math.round(top + height * (1 - level / peak)), tracks.width, 1);
  paintLevels(surface, levels, top, height, peak);
  context.fillStyle = colour("faint");
  context.fillText(fitText(context, chosen.length > 0 ? "chosen threads" : "all threads", gutter - 8), 4 - gutter, top + height / 2);
  context.textAlign = "right";
  context.fillText(String(peak), -4, top + 2);
  context.fillText("0", -4, top + height - 3);
  context.textAlign = "left";
}

/**
 * @param {Surface} surface
 * @param {Scene} scene
 */
function paintHead(surface, scene) {
  const { tracks, gutter } = scene;
  const { context, colour, width } = surface;
  const { profile } = tracks;
  const head = headOf(profile);

  context.fillStyle = colour("background");
  context.fillRect(-gutter, 0, width, head);
  paintRuler(surface, tracks);
  paintSum(surface, scene);
  paintMarks(surface, tracks, profile.marks, RULER + SUM - 2, ROW - 1);
  paintMarkLabels(surface, tracks, RULER + SUM - 1);
  context.fillStyle = colour("line");
  context.fillRect(-gutter, head - 3, width, 1);
  context.fillStyle = colour("faint");
  if (profile.marks.length > 0) context.fillText("marks", 4 - gutter, RULER + SUM + ROW / 2 - 2);
  if (hasCalls(profile)) context.fillText("slow calls", 4 - gutter, head - ROW / 2 - 2);
  paintCalls(surface, scene, -1, head - ROW, ROW - 5);
}

/**
 * @param {Surface} surface
 * @param {Scene} scene
 */
export function paintTimeline(surface, scene) {
  const { context, colour, top, height } = surface;
  const { tracks, gutter, showsCpus, rows, chosen, cursor } = scene;
  const { schedule } = tracks.profile;
  const head = headOf(tracks.profile);

  context.translate(gutter, 0);
  for (let row = Math.floor(top / ROW); row < rows.length && head + row * ROW < top + height; row++) {
    const y = head + row * ROW - Math.round(top);
    const isChosen = !showsCpus && chosen.includes(rows[row]);
    const label = showsCpus && schedule ? schedule.cpuName(rows[row]) : tracks.profile.threadLabel(rows[row]);

    context.fillStyle = colour("chosen");
    if (isChosen) context.fillRect(-gutter, y, gutter - 2, ROW - 2);
    context.fillStyle = colour(isChosen || showsCpus || chosen.length === 0 ? "text" : "faint");
    context.fillText(fitText(context, label, gutter - 8), 4 - gutter, y + ROW / 2 - 1);
    context.strokeStyle = colour("accent");
    context.lineWidth = 2;
    if (row === cursor) context.strokeRect(1 - gutter, y, gutter - 4, ROW - 2);
    context.globalAlpha = isChosen || showsCpus || chosen.length === 0 ? 1 : DIMMED;
    if (showsCpus) paintCpu(surface, scene, rows[row], y);
    else paintThread(surface, tracks, rows[row], y);
    if (!showsCpus) paintCalls(surface, scene, rows[row], y, CALL_STRIP);
    context.globalAlpha = 1;
  }
  paintHead(surface, scene);
  paintRange(surface, scene);
}
