// The slow calls on the timeline, in a band of their own and on their threads' rows.

/** @typedef {import("tool/page/timeline/tracks.js").Tracks} Tracks */

const NARROWEST = 4;

/**
 * @param {Tracks} tracks
 * @param {number} thread or -1 for all
 * @returns those in view, with their pixels; the longest first, so that it hides none that are within it
 */
function barsOf(tracks, thread) {
  return tracks.profile.data.timings
    .flatMap(({ slowest }, timing) => slowest.filter((call) => thread < 0 || call.thread === thread).map((call) => {
      const [left, right] = [tracks.xOf(call.from), tracks.xOf(call.to)];
      const margin = Math.max(0, NARROWEST - (right - left)) / 2;

      return { timing, call, left: Math.max(0, left - margin), right: Math.min(tracks.width, right + margin) };
    }))
    .filter(({ left, right }) => right > left)
    .sort((a, b) => (b.call.to - b.call.from) - (a.call.to - a.call.from));
}

/**
 * The shortest that covers X; but of those that only do so by being widened, the slowest.
 * @param {Tracks} tracks
 * @param {number} thread or -1 for all
 * @param {number} x
 */
export function callAt(tracks, thread, x) {
  const bars = barsOf(tracks, thread).filter(({ left, right }) => x >= Math.floor(left) && x <= right);
  const isWidened = (/** @type {typeof bars[0]} */ { call }) => (call.to - call.from) * tracks.scale < NARROWEST;

  return bars.find(isWidened) || bars.pop();
}

/**
 * @param {import("tool/page/ui/canvas.js").Surface} surface
 * @param {import("tool/page/timeline/paint.js").Scene} scene
 * @param {number} thread or -1 for all
 * @param {number} y
 * @param {number} height
 */
export function paintCalls({ context, colour }, { tracks, chosenCall }, thread, y, height) {
  const bars = barsOf(tracks, thread);

  context.strokeStyle = colour("background");
  context.lineWidth = 1;
  for (const { call, left, right } of [...bars, ...bars.filter((bar) => bar.call === chosenCall)]) {
    context.fillStyle = colour(call === chosenCall ? "text" : "slow");
    context.strokeRect(Math.round(left) - 0.5, y - 0.5, Math.round(right - left) + 1, height + 1);
    context.fillRect(Math.round(left), y, Math.round(right - left), height);
  }
}
