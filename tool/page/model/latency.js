// Which timed function and which of its slow calls the reader has chosen.

/** @typedef {import("tool/page/model/data.js").SlowCall} SlowCall */
/** @typedef {import("tool/page/model/profile.js").State} State */
/** @typedef {import("tool/page/model/data.js").Data} Data */

/** @type {(data: Data, state: State) => number} */
export const shownTiming = ({ timings }, { timing }) => (timings[Number(timing)] ? Number(timing) : 0);

/**
 * A call is chosen for as long as the filters are its time and its thread.
 * @type {(timing: number, call: SlowCall) => Partial<State>}
 */
export const choiceOf = (timing, { from, to, thread }) =>
  ({ tab: "latency", timing: String(timing), from: String(from), to: String(to), threads: String(thread), thread: "" });

/** @type {(data: Data, state: State) => SlowCall | undefined} */
export const chosenCall = (data, state) => (data.timings[shownTiming(data, state)] || { slowest: [] }).slowest
  .find(({ from, to, thread }) => String(from) === state.from && String(to) === state.to && String(thread) === state.threads);
