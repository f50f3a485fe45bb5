// What the reader has chosen.  It is all in the URL, and the views show nothing but it, so Back,
// Forward, a reload and a shared link give the same figures under the same names.

// Browsers refuse to change the URL many times a second.
const SETTLE_MS = 200;

/** Between the items of a list.  No name has this character; the URL shows it as a slash. */
export const SEPARATOR = "\n";

/** @param {string} value */
const encode = (value) =>
  new URLSearchParams({ value }).toString().slice("value=".length)
    .replace(/%3A/g, ":").replace(/%2C/g, ",").replace(/%0A/g, "/");

/** @template {string} Key */
export class Store {
  /** @param {Record<Key, string>} defaults */
  constructor(defaults) {
    this.defaults = defaults;
    this.keys = /** @type {Key[]} */ (Object.keys(defaults));
    this.state = this.read();
    /** @type {{keys: Key[], show: (state: Record<Key, string>) => void}[]} */
    this.watchers = [];
    this.gesture = "";
    this.hasEntry = false;
    this.timer = 0;
    /** How long the views took to show the last change. */
    this.milliseconds = 0;
    window.addEventListener("popstate", () => {
      window.clearTimeout(this.timer);
      this.timer = 0;
      this.gesture = "";
      this.show(this.read());
    });
  }

  /**
   * Call SHOW at the start, and whenever one of KEYS has changed.
   * @param {Key[]} keys
   * @param {(state: Record<Key, string>) => void} show
   */
  watch(keys, show) {
    this.watchers.push({ keys, show });
  }

  start() {
    for (const watcher of this.watchers) watcher.show(this.state);
  }

  /**
   * @param {Partial<Record<Key, string>>} changes
   * @param {string} gesture changes that follow each other under one name are one step of the history
   */
  go(changes, gesture = "") {
    if (!gesture || gesture !== this.gesture) this.endGesture();
    this.gesture = gesture;
    this.show({ ...this.state, ...changes });
    window.clearTimeout(this.timer);
    if (gesture) this.timer = window.setTimeout(() => this.write(), SETTLE_MS);
    else this.write();
  }

  endGesture() {
    window.clearTimeout(this.timer);
    if (this.timer) this.write();
    this.gesture = "";
    this.hasEntry = false;
  }

  /**
   * @private
   * @param {Record<Key, string>} state
   */
  show(state) {
    const before = this.state;
    const began = performance.now();

    this.state = state;
    for (const { keys, show } of this.watchers) if (keys.some((key) => state[key] !== before[key])) show(state);
    this.milliseconds = performance.now() - began;
  }

  /** @private */
  read() {
    const given = new URLSearchParams(location.hash.slice(1).replace(/\//g, "%0A"));
    const state = { ...this.defaults };

    for (const key of this.keys) if (given.has(key)) state[key] = given.get(key) || "";
    return state;
  }

  /** @private */
  write() {
    const written = this.read();
    const hash = this.keys
      .filter((key) => this.state[key] !== this.defaults[key])
      .map((key) => `${key}=${encode(this.state[key])}`)
      .join("&");

    this.timer = 0;
    if (this.keys.every((key) => written[key] === this.state[key])) return;
    history[this.hasEntry ? "replaceState" : "pushState"](null, "", `#${hash}`);
    this.hasEntry = true;
  }
}

/**
 * A function that computes again only when an argument differs from that of the last call.
 * @template {unknown[]} Arguments
 * @template Result
 * @param {(...given: Arguments) => Result} compute
 * @returns {(...given: Arguments) => Result}
 */
export function remembered(compute) {
  /** @type {{given: Arguments, result: Result} | undefined} */
  let last;

  return (...given) => {
    if (!last || last.given.some((value, i) => value !== given[i])) last = { given, result: compute(...given) };
    return last.result;
  };
}
