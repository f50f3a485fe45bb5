// The flame graph, which grows downwards: drawing it, and moving about in it.
import { childrenOf, follow, layOut, makeGraph, pathTo, stacksThrough } from "tool/page/stacks/frames.js";
import { Hits } from "tool/page/stacks/hits.js";
import { sumByFunction } from "tool/page/stacks/tree.js";
import { fitText, ScrollingCanvas } from "tool/page/ui/canvas.js";
import { choice } from "tool/page/ui/controls.js";
import { clamp, element, onKey } from "tool/page/ui/dom.js";
import { counted } from "tool/page/ui/format.js";
import { splitName, tagsOf } from "tool/page/ui/names.js";
import { remembered, SEPARATOR } from "tool/page/ui/store.js";

/** @typedef {import("tool/page/stacks/frames.js").Frame} Frame */
/** @typedef {import("tool/page/stacks/frames.js").Stacks} Stacks */
/** @typedef {import("tool/page/ui/canvas.js").Surface} Surface */

/**
 * @typedef {object} Options
 * @property {import("tool/page/ui/names.js").Names} names
 * @property {(frame: Frame) => [hue: number, strength: number]} tint the strength is from 0, for grey, to 1
 * @property {(frame: Frame) => string[]} describe
 * @property {(changes: {zoom: string, fn?: string}) => void} go
 */

const ROW = 19;
const FEWEST_ROWS = 6;
const WINDOW_SHARE = 0.36;
const PADDING = 4;
const NARROWEST_LABEL = 24;
const ROWS_ABOVE_ZOOM = 3;
const MARKER = 9;

/** @param {number} hue of a frame at full strength, for a legend */
export const frameColour = (hue) =>
  `hsl(${hue}, calc(var(--frame-saturation) * 1%), calc((var(--frame-light) + var(--frame-span)) * 1%))`;

export class Flames {
  /** @param {Options} options */
  constructor(options) {
    this.options = options;
    this.view = new ScrollingCanvas("flames", "Flame graph. Arrows move, Enter zooms in, Escape zooms out.",
      (surface) => this.paint(surface));
    this.element = this.view.element;
    this.nextHit = element("button", { id: "next-hit", title: "Zoom to each function that was found, in turn", click: () => this.zoomToNextHit() }, "Next hit");
    this.graphOf = remembered(makeGraph);
    this.stacksOf = remembered(stacksThrough);
    this.rowsOf = remembered(layOut);
    this.hitsOf = remembered((/** @type {Hits["graph"]} */ graph, /** @type {Uint8Array | null} */ isHit) => isHit && new Hits(graph, isHit));
    this.placesOf = remembered((/** @type {Hits} */ hits, /** @type {ReturnType<typeof layOut>} */ rows) => hits.places(rows));
    /** @type {Frame} */
    this.zoomed = { fn: -1, parent: null, seconds: 0, companion: 0, first: 0, end: 0, split: () => [] };
    this.cursor = this.zoomed;
    /** @type {Hits | null} */
    this.hits = null;
    this.chosen = -1;

    const { box } = this.view;

    box.addEventListener("pointermove", (event) => this.point(event));
    box.addEventListener("click", (event) => this.click(event));
    box.addEventListener("keydown", (event) => this.press(event));
  }

  get rows() {
    return this.rowsOf(this.zoomed, this.view.width);
  }

  /** Each hit that could be overlooked gets one: on it if it is narrow, or at the edge that it is beyond. */
  get markers() {
    const { scrollTop, clientHeight, clientWidth } = this.view.box;

    return (this.hits ? this.placesOf(this.hits, this.rows) : []).flatMap((place) => {
      const y = (place.row + 0.5) * ROW - scrollTop;
      const way = y < ROW / 4 ? -1 : y > clientHeight - ROW / 4 ? 1 : 0;
      const half = (way ? MARKER + 4 : MARKER) / 2;

      return way === 0 && place.box.frame && place.box.width >= MARKER ? []
        : [{ place, way, half, x: clamp(place.box.left + place.box.width / 2, half, clientWidth - half), y: clamp(y, half, clientHeight - half) }];
    });
  }

  /**
   * @param {Stacks} stacks
   * @param {{direction: string, zoom: string}} state
   * @param {Uint8Array | null} hits of the search, by function
   * @param {number} chosen a function, whose frames get an outline
   * @returns {Stacks} those in view
   */
  show(stacks, { direction, zoom }, hits, chosen) {
    const path = zoom ? zoom.split(SEPARATOR).map((key) => this.options.names.find(key)) : [];
    const graph = this.graphOf(stacks, direction === "up");
    const zoomed = follow(graph.root, path);

    Object.assign(this, { hits: this.hitsOf(graph, hits), chosen });
    this.nextHit.hidden = !hits;
    this.view.redraw();
    if (zoomed !== this.zoomed) this.moveTo(zoomed);
    return this.stacksOf(graph, zoomed);
  }

  /**
   * @private
   * @param {Frame} zoomed
   */
  moveTo(zoomed) {
    const { box } = this.view;

    this.zoomed = zoomed;
    this.cursor = zoomed;
    this.view.hideTip();
    this.view.setDrawingHeight(this.rows.length * ROW);
    // Once only, or the page would jump at each zoom and filter.
    if (!box.style.height) {
      const most = Math.floor((WINDOW_SHARE * window.innerHeight) / ROW);

      box.style.height = `${ROW * (clamp(this.rows.length, FEWEST_ROWS, most) + 0.5)}px`;
    }
    box.scrollTop = (pathTo(zoomed).length - 1 - ROWS_ABOVE_ZOOM) * ROW;
  }

  /**
   * @private
   * @param {Surface} surface
   */
  paint(surface) {
    const { context, top, height, colour } = surface;
    const { rows, hits } = this;
    const [hit, hitText, text, muted] = ["hit", "hit-text", "text", "muted-frame"].map(colour);
    const [saturation, light, span] = ["frame-saturation", "frame-light", "frame-span"].map((name) => Number(colour(name)));
    const zoomedRow = pathTo(this.zoomed).length - 1;
    const showsCursor = this.view.box.matches(":focus-visible");

    this.view.setDrawingHeight(rows.length * ROW);
    for (let row = Math.floor(top / ROW); row < rows.length && row * ROW < top + height; row++) {
      const y = row * ROW - Math.round(top);

      for (const { frame, left, width, narrow } of rows[row]) {
        const isHit = hits && frame && hits.isHit[frame.fn];
        const [hue, strength] = frame && frame.fn >= 0 && !hits ? this.options.tint(frame) : [0, 0];
        const x = Math.round(left);
        const drawn = Math.max(1, Math.round(left + width) - x - 1);

        context.globalAlpha = row < zoomedRow ? 0.55 : 1;
        context.fillStyle = isHit ? hit : strength ? `hsl(${hue}, ${saturation}%, ${light + span * strength}%)` : muted;
        context.fillRect(x, y, drawn, ROW - 1);
        context.globalAlpha = 1;
        context.fillStyle = isHit ? hitText : text;
        if (drawn >= NARROWEST_LABEL) context.fillText(this.label(context, frame, narrow, drawn - 2 * PADDING), x + PADDING, y + ROW / 2);

        const hasCursor = showsCursor && frame === this.cursor;

        if (hasCursor || (frame && frame.fn >= 0 && frame.fn === this.chosen && drawn > PADDING)) {
          context.lineWidth = hasCursor ? 3 : 1;
          context.strokeStyle = hasCursor ? colour("accent") : text;
          context.strokeRect(x + 0.5, y + 0.5, drawn - 1, ROW - 2);
        }
      }
    }
    this.paintMarkers(surface);
  }

  /**
   * A diamond, or an arrow's head that points the way to scroll.
   * @private
   * @param {Surface} surface
   */
  paintMarkers({ context, colour }) {
    Object.assign(context, { fillStyle: colour("hit"), strokeStyle: colour("background"), lineWidth: 2 });
    for (const { x, y, way, half } of this.markers) {
      const corners = way ? [[-1, -way], [1, -way], [0, way]] : [[-1, 0], [0, -1.5], [1, 0], [0, 1.5]];

      context.beginPath();
      for (const [right, down] of corners) context.lineTo(x + right * half, y + down * half);
      context.closePath();
      context.stroke();
      context.fill();
    }
  }

  /**
   * @private
   * @param {CanvasRenderingContext2D} context
   * @param {Frame | null} frame
   * @param {Frame[]} narrow
   * @param {number} room
   */
  label(context, frame, narrow, room) {
    if (!frame) return fitText(context, counted(narrow.length, "other"), room);
    if (frame.fn < 0) return frame.seconds > 0 ? "all" : "no samples";

    const { name, isInlined } = this.options.names.all[frame.fn];
    const [, inner, last] = splitName(name);
    const cut = last.startsWith("+") ? [`…${last}`] : [`…::${inner}${last}`, `…::${last}`];
    const fitting = [isInlined ? `${name} [inlined]` : name, name, ...cut]
      .find((text) => context.measureText(text).width <= room);

    return fitting || fitText(context, last, room);
  }

  /**
   * @private
   * @param {MouseEvent} event
   */
  boxAt(event) {
    const { x, y } = this.view.pointOf(event);
    const row = this.rows[Math.floor((y + this.view.box.scrollTop) / ROW)] || [];

    return row.find(({ left, width }) => x >= left && x < left + width);
  }

  /**
   * @private
   * @param {MouseEvent} event
   * @returns {number[] | undefined} the functions that lead to the hit whose marker is there
   */
  markedAt(event) {
    const point = this.view.pointOf(event);
    const distance = (/** @type {{x: number, y: number}} */ { x, y }) => Math.max(Math.abs(x - point.x), Math.abs(y - point.y));
    const [marker] = this.markers.filter((each) => distance(each) <= each.half + 1).sort((a, b) => distance(a) - distance(b));

    if (!marker || !this.hits) return undefined;

    const { frame, narrow } = marker.place.box;

    return this.hits.pathUnder(frame ? [frame] : narrow);
  }

  /**
   * @private
   * @param {Frame} frame
   */
  linesFor(frame) {
    const fn = this.options.names.all[frame.fn];

    return [fn ? fn.name : "all", fn && tagsOf(fn).join(", "), ...this.options.describe(frame)];
  }

  /**
   * @private
   * @param {PointerEvent} event
   */
  point(event) {
    const box = this.boxAt(event);
    const marked = this.markedAt(event);

    this.view.canvas.style.cursor = box || marked ? "pointer" : "";
    if (marked) this.view.showTip(this.view.pointOf(event), [this.options.names.all[marked[marked.length - 1]].name, "A click zooms to this hit."]);
    else if (!box) this.view.hideTip();
    else if (box.frame) this.view.showTip(this.view.pointOf(event), this.linesFor(box.frame));
    else this.view.showTip(this.view.pointOf(event), [counted(box.narrow.length, "narrow frame"), "A click zooms to the widest."]);
  }

  /**
   * @private
   * @param {MouseEvent} event
   */
  click(event) {
    const box = this.boxAt(event);
    const marked = this.markedAt(event);

    if (marked) this.zoomAlong(marked);
    else if (box) this.zoomTo(box.frame || box.narrow[0]);
  }

  /**
   * @private
   * @param {Frame} frame
   */
  zoomTo(frame) {
    this.zoomAlong(pathTo(frame).slice(1).map(({ fn }) => fn));
  }

  /**
   * @private
   * @param {number[]} path functions, from the first row
   */
  zoomAlong(path) {
    const keys = path.map((fn) => this.options.names.keys[fn]);

    this.options.go(keys.length === 0 ? { zoom: "" } : { zoom: keys.join(SEPARATOR), fn: keys[keys.length - 1] });
  }

  /** @private */
  zoomToNextHit() {
    const { graph, isHit } = /** @type {Hits} */ (this.hits);
    const { total } = sumByFunction(graph.stacks.tree, graph.stacks.seconds, isHit.length);
    const found = [...isHit.keys()].filter((fn) => isHit[fn] && total[fn] > 0).sort((a, b) => total[b] - total[a]);
    const next = found[(found.indexOf(this.zoomed.fn) + 1) % found.length];

    if (found.length > 0) this.zoomAlong(new Hits(graph, isHit.map((_, fn) => Number(fn === next))).pathUnder([graph.root]));
  }

  /**
   * @private
   * @param {KeyboardEvent} event
   */
  press(event) {
    const { cursor, rows } = this;
    const depth = pathTo(cursor).length - 1;
    const beside = (rows[depth] || []).flatMap(({ frame, narrow }) => (frame ? [frame] : narrow));
    const moveTo = (/** @type {Frame | null | undefined} */ frame) => () => this.moveCursor(frame || cursor);

    onKey(event, {
      ArrowUp: moveTo(cursor.parent),
      ArrowDown: moveTo(pathTo(this.zoomed)[depth + 1] || childrenOf(cursor)[0]),
      ArrowLeft: moveTo(beside[beside.indexOf(cursor) - 1]),
      ArrowRight: moveTo(beside[beside.indexOf(cursor) + 1]),
      Enter: () => this.zoomTo(cursor),
      Escape: () => this.options.go({ zoom: "" }),
    });
  }

  /**
   * @private
   * @param {Frame} frame
   */
  moveCursor(frame) {
    const depth = pathTo(frame).length - 1;
    const box = (this.rows[depth] || []).find((each) => each.frame === frame || each.narrow.includes(frame));

    if (!box) return;
    this.cursor = frame;
    this.view.reveal(depth * ROW, (depth + 1) * ROW);
    this.view.redraw();
    this.view.showTip({ x: box.left, y: (depth + 0.5) * ROW - this.view.box.scrollTop }, this.linesFor(frame));
  }
}

/**
 * @template {string} Key
 * @param {import("tool/page/ui/store.js").Store<Key | "direction" | "zoom">} store
 */
export function flameControls(store) {
  const unzoomed = /** @type {Partial<Record<Key | "direction" | "zoom", string>>} */ ({ zoom: "" });
  const out = element("button", { id: "zoom-out", click: () => store.go(unzoomed) }, "Zoom out");

  store.watch(["zoom"], ({ zoom }) => (out.disabled = !zoom));
  return [choice(store, "direction", "Direction", [["down", "Top-down"], ["up", "Bottom-up"]], unzoomed), out];
}
