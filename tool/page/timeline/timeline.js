// Moving about in the timeline, and choosing threads and a range of time on it.
import { choiceOf, chosenCall } from "tool/page/model/latency.js";
import { callAt } from "tool/page/timeline/calls.js";
import { describeCpu, describeSum, describeThread, markNear } from "tool/page/timeline/describe.js";
import { CALL_STRIP, hasCalls, headOf, paintTimeline, ROW } from "tool/page/timeline/paint.js";
import { Tracks } from "tool/page/timeline/tracks.js";
import { ScrollingCanvas } from "tool/page/ui/canvas.js";
import { clamp, onKey } from "tool/page/ui/dom.js";
import { durationText } from "tool/page/ui/format.js";
import { remembered } from "tool/page/ui/store.js";

/** @typedef {import("tool/page/model/part.js").Range} Range */

const MOST_ROWS = 8.5;
const SHORTEST_VIEW = 20e-6;
const DRAG_PIXELS = 4;
// If the other views take longer than this to follow a drag, they wait for its end.
const LIVE_MS = 30;

export class Timeline {
  /**
   * @param {import("tool/page/model/profile.js").Profile} profile
   * @param {import("tool/page/model/profile.js").Store} store
   */
  constructor(profile, store) {
    const cpus = profile.schedule ? profile.schedule.cpus : [];

    this.profile = profile;
    this.store = store;
    this.cpus = [...cpus.keys()].sort((a, b) => cpus[a].host.localeCompare(cpus[b].host) || cpus[a].number - cpus[b].number);
    this.tracksOf = remembered((/** @type {string} */ view, /** @type {number} */ width) =>
      new Tracks(profile, this.fitted(view.split(",").map(Number)), width));
    this.head = headOf(profile);
    this.cursor = 0;
    /** @type {{anchor: number, x: number, row: number, range: Range | null} | null} */
    this.drag = null;
    this.view = new ScrollingCanvas("timeline",
      "Timeline. Up and Down move, Enter chooses a thread, Space adds one, plus and minus zoom, Left and Right pan.",
      (surface) => paintTimeline(surface, this.scene()));
    this.element = this.view.element;

    const { box } = this.view;

    box.style.height = `${this.head + ROW * Math.min(MOST_ROWS, Math.max(profile.included.length, cpus.length))}px`;
    box.addEventListener("pointerdown", (event) => this.grab(event));
    box.addEventListener("pointermove", (event) => (this.drag ? this.pull(event) : this.point(event)));
    box.addEventListener("pointerup", (event) => this.release(event));
    box.addEventListener("pointercancel", () => this.dropDrag());
    box.addEventListener("wheel", (event) => this.turn(event), { passive: false });
    box.addEventListener("keydown", (event) => this.press(event));
    store.watch(["from", "to", "threads", "rows", "view", "timing"], () => {
      this.view.setDrawingHeight(this.head + ROW * this.rows.length);
      this.view.redraw();
    });
    store.watch(["threads", "thread", "rows"], (state) => {
      const chosen = profile.chosenThreads(state);
      const wanted = state.thread ? Number(state.thread) : chosen.length === 1 ? chosen[0] : -1;

      if (!this.showsCpus && !box.matches(":hover, :focus") && this.rows.includes(wanted)) this.reveal(this.rows.indexOf(wanted));
    });
  }

  get gutter() {
    return Math.round(clamp(0.14 * this.view.width, 96, 190));
  }

  get tracks() {
    return this.tracksOf(this.store.state.view, this.view.width - this.gutter);
  }

  get showsCpus() {
    return this.store.state.rows === "cpus" && this.cpus.length > 0;
  }

  get rows() {
    return this.showsCpus ? this.cpus : this.profile.inOrder;
  }

  get summed() {
    return this.profile.orAll(this.profile.chosenThreads(this.store.state));
  }

  /**
   * @param {number[]} ends of what to show, in seconds
   * @param {string} gesture
   */
  zoomTo(ends, gesture = "") {
    const { from, to } = this.fitted(ends);
    const { start, end } = this.profile.data;

    this.view.hideTip();
    this.store.go({ view: to - from >= 0.999 * (end - start) ? "" : `${from.toFixed(6)},${to.toFixed(6)}` }, gesture);
  }

  /**
   * @private
   * @param {number[]} ends
   * @returns {Range} within the run
   */
  fitted([from, to]) {
    const { start, end } = this.profile.data;
    const length = to > from ? Math.min(end - start, Math.max(SHORTEST_VIEW, to - from)) : end - start;
    const first = clamp(from || 0, start, end - length);

    return { from: first, to: first + length };
  }

  /**
   * @private
   * @returns {import("tool/page/timeline/paint.js").Scene}
   */
  scene() {
    const { tracks, gutter, showsCpus, rows, drag, profile, store: { state } } = this;

    return {
      tracks,
      gutter,
      showsCpus,
      rows,
      chosen: profile.chosenThreads(state),
      range: (drag && drag.range) || profile.range(state),
      chosenCall: chosenCall(profile.data, state),
      cursor: this.view.box.matches(":focus-visible") ? this.cursor : -1,
    };
  }

  /**
   * @private
   * @param {MouseEvent} event
   * @returns {{x: number, row: number}} X is negative on the labels, and ROW above the rows
   */
  placeOf(event) {
    const { x, y } = this.view.pointOf(event);

    return {
      x: Math.min(Math.floor(x) - this.gutter, this.tracks.width - 1),
      row: y < this.head ? -1 : Math.floor((y - this.head + this.view.box.scrollTop) / ROW),
    };
  }

  /**
   * @private
   * @param {MouseEvent} event
   */
  callAt(event) {
    const { x, row } = this.placeOf(event);
    const below = this.view.pointOf(event).y - this.head;
    const isInBand = row < 0 && below >= -ROW && hasCalls(this.profile);
    const isInStrip = row >= 0 && row < this.rows.length && !this.showsCpus && (below + this.view.box.scrollTop) % ROW <= CALL_STRIP + 1;

    return isInBand || isInStrip ? callAt(this.tracks, isInBand ? -1 : this.rows[row], x) : undefined;
  }

  /**
   * @private
   * @param {{x: number, row: number}} place
   */
  describe({ x, row }) {
    const { tracks, rows, profile: { schedule } } = this;

    if (row < 0 || row >= rows.length) return x < 0 ? [] : describeSum(tracks, this.summed, x);
    return this.showsCpus && schedule ? describeCpu(tracks, schedule, rows[row], x) : describeThread(tracks, this.store.state, rows[row], x);
  }

  /**
   * @private
   * @param {PointerEvent} event
   */
  point(event) {
    const place = this.placeOf(event);
    const bar = this.callAt(event);
    const lines = bar ? [this.profile.data.timings[bar.timing].name, ...bar.call.lines] : this.describe(place);

    this.view.canvas.style.cursor = place.x < 0 || bar ? "pointer" : this.edgeAt(place.x) >= 0 ? "ew-resize" : "crosshair";
    if (lines.length > 0) this.view.showTip(this.view.pointOf(event), lines);
    else this.view.hideTip();
  }

  /**
   * @private
   * @param {number} x
   * @returns {number} 0 or 1 for the end of the range that is there, or -1
   */
  edgeAt(x) {
    const { from, to } = this.profile.range(this.store.state);

    return [from, to].findIndex((time) => Math.abs(this.tracks.xOf(time) - x) <= DRAG_PIXELS);
  }

  /**
   * A mark's time if one is near; else with no more digits than a pixel has.
   * @private
   * @param {number} x
   */
  timeAt(x) {
    const { tracks } = this;
    const mark = markNear(tracks, x);

    return mark ? mark.time : Number(tracks.timeAt(x).toFixed(tracks.decimals));
  }

  /**
   * @private
   * @param {PointerEvent} event
   */
  grab(event) {
    const { x, row } = this.placeOf(event);
    const { from, to } = this.profile.range(this.store.state);
    const edge = this.edgeAt(x);

    if (event.button !== 0 || event.target !== this.view.canvas) return;
    this.drag = { anchor: edge >= 0 ? [to, from][edge] : this.timeAt(Math.max(0, x)), x, row, range: null };
    this.view.canvas.setPointerCapture(event.pointerId);
  }

  /**
   * @private
   * @param {PointerEvent} event
   */
  pull(event) {
    const { drag, store, profile: { data } } = this;
    const { x } = this.placeOf(event);

    // A press on a name stays a click, however the pointer slips.
    if (!drag || drag.x < 0 || (!drag.range && Math.abs(x - drag.x) < DRAG_PIXELS)) return;

    const [from, to] = [drag.anchor, this.timeAt(x < this.tracks.width - 1 ? Math.max(0, x) : x + 1)].sort((a, b) => a - b);
    const [start, end] = [Math.max(from, data.start), Math.min(to, data.end)];

    if (end <= start) return;
    drag.range = { from, to };
    if (data.hasSlices && store.milliseconds < LIVE_MS) this.choose(drag.range);
    this.view.redraw();
    this.view.showTip(this.view.pointOf(event), [durationText(end - start), `${start.toFixed(3)} to ${end.toFixed(3)} s`]);
  }

  /**
   * @private
   * @param {Range} range
   */
  choose({ from, to }) {
    const { start, end } = this.profile.data;

    this.store.go({ from: from > start ? String(from) : "", to: to < end ? String(to) : "" }, "drag");
  }

  /**
   * @private
   * @param {PointerEvent} event
   */
  release(event) {
    const { drag } = this;
    const bar = this.callAt(event);

    if (!drag) return;
    if (drag.range && this.profile.data.hasSlices) this.choose(drag.range);
    else if (drag.range) this.zoomTo([drag.range.from, drag.range.to]);
    else if (drag.x < 0) this.pick(drag.row, event.ctrlKey || event.metaKey || event.shiftKey);
    else if (bar) this.store.go(choiceOf(bar.timing, bar.call));
    else if (event.pointerType === "mouse") this.choose({ from: -Infinity, to: Infinity });
    this.dropDrag();
    if (event.pointerType !== "mouse" && !drag.range) this.point(event);
  }

  /** @private */
  dropDrag() {
    this.drag = null;
    this.store.endGesture();
    this.view.hideTip();
    this.view.redraw();
  }

  /**
   * Choosing the only chosen thread again, or the row of their sum, takes all of them.
   * @private
   * @param {number} row
   * @param {boolean} keepsOthers
   */
  pick(row, keepsOthers) {
    const { state } = this.store;
    const thread = this.rows[row];

    if (row < 0) this.store.go({ threads: "", thread: "" });
    if (thread === undefined || this.showsCpus) return;
    this.cursor = row;
    this.store.go({
      threads: keepsOthers || state.threads === String(thread) ? this.profile.toggled(state, thread) : String(thread),
      thread: String(thread),
    });
  }

  /**
   * @private
   * @param {number} factor by which the view grows
   * @param {number} fixed the share of its width at which it stays still
   * @param {number} shift in widths
   */
  move(factor, fixed, shift) {
    const { from, to } = this.tracks.view;
    const length = Math.max(SHORTEST_VIEW, (to - from) * factor);
    const first = from + (to - from) * (fixed + shift) - length * fixed;

    this.zoomTo([first, first + length], "move");
  }

  /**
   * The plain wheel is left to scroll the rows and the page.
   * @private
   * @param {WheelEvent} event
   */
  turn(event) {
    const { width } = this.tracks;
    const sideways = event.shiftKey ? event.deltaX + event.deltaY : Math.abs(event.deltaX) > Math.abs(event.deltaY) ? event.deltaX : 0;

    if (event.ctrlKey || event.metaKey) this.move(2 ** clamp(event.deltaY / 100, -1, 1), Math.max(0, this.placeOf(event).x) / width, 0);
    else if (sideways) this.move(1, 0, sideways / width);
    else return;
    event.preventDefault();
  }

  /**
   * @private
   * @param {number} row
   */
  reveal(row) {
    this.view.reveal(row * ROW, this.head + (row + 1) * ROW);
  }

  /**
   * @private
   * @param {KeyboardEvent} event
   */
  press(event) {
    const step = (/** @type {number} */ rows) => () => {
      this.cursor = clamp(this.cursor + rows, 0, this.rows.length - 1);
      this.reveal(this.cursor);
      this.view.redraw();
      this.view.showTip({ x: this.gutter, y: this.head + (this.cursor + 0.5) * ROW - this.view.box.scrollTop }, this.describe({ x: -1, row: this.cursor }));
    };

    onKey(event, {
      ArrowUp: step(-1),
      ArrowDown: step(1),
      PageUp: step(-Math.floor(MOST_ROWS)),
      PageDown: step(Math.floor(MOST_ROWS)),
      ArrowLeft: () => this.move(1, 0, -0.2),
      ArrowRight: () => this.move(1, 0, 0.2),
      "+": () => this.move(0.5, 0.5, 0),
      "=": () => this.move(0.5, 0.5, 0),
      "-": () => this.move(2, 0.5, 0),
      Enter: () => this.pick(this.cursor, false),
      " ": () => this.pick(this.cursor, true),
      r: () => {
        if (this.profile.data.hasSlices) this.choose(this.tracks.view);
        this.store.endGesture();
      },
      Escape: () => this.store.go({ view: "", from: "", to: "" }),
    });
  }
}
