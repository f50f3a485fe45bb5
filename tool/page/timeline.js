// The scheduler timeline.  Drawing searches once for each pixel, so its cost does not grow with
// the number of switches.  Times are microseconds.
/* global profile, byId, formatSeconds */
/* exported Timeline */

const TRACK_HEIGHT = 22;
const LABEL_WIDTH = 170;
const NARROWEST_SPAN = 20;
const PREEMPTED_COLOUR = "#dc2626";

const cpuColour = (cpu) => `hsl(${175 + ((cpu * 50 + 40) % 95)}, 60%, ${cpu % 2 ? 62 : 45}%)`;

// How many of the sorted TIMES are at most TIME.
function rank(times, time) {
  let low = 0;
  for (let high = times.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (times[middle] <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

class Track {
  constructor({ slices, marks }, position) {
    const count = slices.length / 3;
    this.position = position;
    this.thread = profile.threads[position];
    [this.starts, this.ends] = [new Float64Array(count), new Float64Array(count)];
    this.codes = new Uint32Array(count);
    // The time run, and the time lost to preemption, before each slice.
    [this.ran, this.lost] = [new Float64Array(count + 1), new Float64Array(count + 1)];
    for (let i = 0, clock = 0; i < count; i++) {
      this.starts[i] = clock + slices[3 * i];
      this.ends[i] = clock = this.starts[i] + slices[3 * i + 1];
      this.codes[i] = slices[3 * i + 2];
      this.ran[i + 1] = this.ran[i] + slices[3 * i + 1];
      this.lost[i + 1] = this.lost[i] + (this.codes[i] & 1 && i + 1 < count ? slices[3 * i + 3] : 0);
    }
    this.markTimes = marks.filter((_, i) => i % 2 === 0);
    this.markLabels = marks.filter((_, i) => i % 2 === 1);
  }

  // The slice that began last by TIME, and the time run and lost until then.
  at(time) {
    const slice = rank(this.starts, time) - 1;
    if (slice < 0) return { slice, ran: 0, lost: 0 };
    const after = Math.max(0, time - this.ends[slice]);
    return {
      slice,
      ran: this.ran[slice] + time - this.starts[slice] - after,
      lost: Math.min(this.lost[slice] + after, this.lost[slice + 1]),
    };
  }

  describe(time) {
    const { slice } = this.at(time);
    const mark = rank(this.markTimes, time) - 1;
    const since = mark < 0 ? "" : `; last mark "${this.markLabels[mark]}"`;
    if (slice < 0) return "not started";
    if (time < this.ends[slice]) {
      const length = formatSeconds((this.ends[slice] - this.starts[slice]) / 1e6);
      return `on CPU ${this.codes[slice] >> 1} for ${length}${since}`;
    }
    if (slice + 1 === this.starts.length) return "not seen to run again";
    const length = formatSeconds((this.starts[slice + 1] - this.ends[slice]) / 1e6);
    const away = this.thread.sampled ? "not running" : "blocked";
    return `${this.codes[slice] & 1 ? "preempted" : away} for ${length}${since}`;
  }
}

class Timeline {
  constructor() {
    this.canvas = byId("timeline");
    this.all = profile.tracks.map((track, position) => new Track(track, position));
    [this.start, this.span] = [0, profile.length];
    byId("schedule").hidden = false;
    this.listen();
  }

  // Every thread is kept beside the chosen one, since they are its rivals; it just comes first.
  show(chosen) {
    this.tracks = this.all.filter((track) => track.starts.length > 0);
    this.tracks.sort((a, b) => (b.position === chosen) - (a.position === chosen));
    byId("track-space").style.height = `${(this.tracks.length + 1) * TRACK_HEIGHT}px`;
    this.draw();
  }

  get plotWidth() {
    return Math.max(1, this.canvas.clientWidth - LABEL_WIDTH);
  }

  timeAt(x) {
    return this.start + ((x - LABEL_WIDTH) / this.plotWidth) * this.span;
  }

  setView(start, span) {
    this.span = span;
    this.start = Math.max(0, Math.min(start, profile.length - span));
    this.draw();
  }

  zoom(factor, around) {
    const span = Math.min(profile.length, Math.max(NARROWEST_SPAN, this.span * factor));
    this.setView(around - ((around - this.start) * span) / this.span, span);
  }

  listen() {
    const { canvas } = this;
    canvas.addEventListener("wheel", (event) => {
      // Over the names, the wheel scrolls through the threads.
      if (event.offsetX < LABEL_WIDTH) return;
      event.preventDefault();
      this.zoom(1.003 ** event.deltaY, this.timeAt(event.offsetX));
    }, { passive: false });
    canvas.onmousemove = (event) => {
      if (event.buttons & 1) this.setView(this.start - (event.movementX / this.plotWidth) * this.span, this.span);
      this.point(event.offsetX, event.offsetY);
    };
    canvas.ondblclick = () => this.setView(0, profile.length);
    canvas.onkeydown = ({ key }) => {
      const factor = { "+": 0.5, "=": 0.5, "-": 2 }[key];
      const step = { ArrowLeft: -0.25, ArrowRight: 0.25 }[key];
      if (factor) this.zoom(factor, this.start + this.span / 2);
      if (step) this.setView(this.start + step * this.span, this.span);
    };
    byId("tracks").onscroll = window.onresize = () => this.draw();
  }

  get firstTrack() {
    return Math.round(byId("tracks").scrollTop / TRACK_HEIGHT);
  }

  point(x, y) {
    const track = y < TRACK_HEIGHT ? null : this.tracks[this.firstTrack + Math.floor(y / TRACK_HEIGHT) - 1];
    if (!track || x < LABEL_WIDTH) return;
    const time = this.timeAt(x);
    byId("pointed").textContent = `${(time / 1e6).toFixed(6)} s, ${track.thread.name}: ${track.describe(time)}`;
  }

  drawAxis(context) {
    const step = 10 ** Math.ceil(Math.log10(this.span / 12));
    const digits = Math.max(0, 6 - Math.round(Math.log10(step)));
    context.fillStyle = "#888";
    for (let time = Math.ceil(this.start / step) * step; time < this.start + this.span; time += step) {
      const x = LABEL_WIDTH + ((time - this.start) / this.span) * this.plotWidth;
      context.fillRect(x, 4, 1, TRACK_HEIGHT - 6);
      context.fillText(`${(time / 1e6).toFixed(digits)} s`, x + 4, 15);
    }
  }

  // Each column of pixels shows what share of its time was run, and what share was lost.
  drawTrack(context, track, top) {
    const height = TRACK_HEIGHT - 7;
    const step = this.span / this.plotWidth;
    const heightOf = (time) => (time > step / 1e6 ? Math.max(1, (height * time) / step) : 0);
    let before = track.at(this.start);
    for (let x = 0; x < this.plotWidth; x++) {
      const end = this.start + (x + 1) * step;
      const after = track.at(end);
      const [ran, lost] = [heightOf(after.ran - before.ran), heightOf(after.lost - before.lost)];
      context.fillStyle = cpuColour(track.codes[after.slice] >> 1);
      context.fillRect(LABEL_WIDTH + x, top + 5 + height - ran, 1, ran);
      context.fillStyle = PREEMPTED_COLOUR;
      context.fillRect(LABEL_WIDTH + x, top + 5, 1, lost);
      if (rank(track.markTimes, end) > rank(track.markTimes, end - step)) {
        context.fillStyle = "#888";
        context.fillRect(LABEL_WIDTH + x, top + 1, 1, 4);
      }
      before = after;
    }
    const { name, tid, sampled } = track.thread;
    context.fillStyle = getComputedStyle(this.canvas).color;
    context.fillText(`${name} ${tid || ""}${sampled ? " (sampled)" : ""}`, 6, top + 17, LABEL_WIDTH - 12);
  }

  draw() {
    const { canvas } = this;
    const height = byId("tracks").clientHeight;
    const scale = window.devicePixelRatio;
    canvas.style.height = `${height}px`;
    [canvas.width, canvas.height] = [canvas.clientWidth * scale, height * scale];

    const context = canvas.getContext("2d");
    context.scale(scale, scale);
    context.font = "12px system-ui, sans-serif";
    this.drawAxis(context);
    this.tracks.slice(this.firstTrack, this.firstTrack + Math.ceil(height / TRACK_HEIGHT))
      .forEach((track, row) => this.drawTrack(context, track, (row + 1) * TRACK_HEIGHT));
  }
}
