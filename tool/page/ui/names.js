// Functions' names: in the URL, in a search, and where there is too little room for them.
import { element } from "tool/page/ui/dom.js";
import { remembered } from "tool/page/ui/store.js";

/**
 * @typedef {object} Name
 * @property {string} name as the command line shows it
 * @property {string} library empty for a function of the program itself
 * @property {string} [full] with all template arguments and parameters
 * @property {string} [file]
 * @property {number} [line]
 * @property {boolean} [isInlined]
 * @property {boolean} [isInexact] its count of calls is a lower bound
 * @property {boolean} [isUnreliable] samples are known to have misjudged its times
 * @property {boolean} [spins] most of its own time is OpenMP or MPI waiting for others
 */

// Fewer letters, as in "lib", would take every library.
const LIBRARY_LETTERS = 4;

/**
 * A C++ or Rust name in three parts, as "std::", "list<a::b>::" and "sort".  Stripped code is "",
 * "libz.so.1" and "+0x40".  Other names are all last.
 * @param {string} name
 */
export function splitName(name) {
  let depth = 0;
  let [inner, last] = [0, 0];

  for (let i = 0; i < name.length && !(i === last && name.startsWith("operator", i)); i++) {
    if ("<({[".includes(name[i])) depth++;
    else if (">)}]".includes(name[i])) depth--;
    else if (depth === 0 && name.startsWith("::", i) && name[i + 2] !== "{") [inner, last] = [last, i + 2];
    else if (depth === 0 && name.startsWith("+0x", i)) [inner, last] = [last, i];
  }
  return [name.slice(0, inner), name.slice(inner, last), name.slice(last)];
}

/** @param {Name} fn */
export function tagsOf(fn) {
  const library = fn.name.startsWith(fn.library) ? "" : fn.library;

  return [library, fn.isInlined ? "inlined" : "", fn.spins ? "waiting for others" : "",
    fn.isUnreliable ? "unreliable" : ""].filter(Boolean);
}

/**
 * One line, in which the scopes are the first to be cut short, from the left.
 * @param {Name} fn
 */
function nameElement(fn) {
  const [outer, inner, last] = splitName(fn.name);

  return element("span", { class: "name", title: [fn.full || fn.name, ...tagsOf(fn)].join("\n") },
    element("span", {}, inner && element("span", { class: "scope" }, element("span", { dir: "ltr" }, outer + inner)), element("span", { class: "last" }, last)),
    ...tagsOf(fn).map((tag) => element("span", { class: "tag" }, tag)));
}

/** @type {(all: Name[], title: string) => import("tool/page/ui/table.js").Column<{fn: number}>} */
export const nameColumn = (all, title) => ({ key: "name", title, kind: "label", cell: ({ fn }) => nameElement(all[fn]), order: ({ fn }) => all[fn].name });

/** @param {string} text */
const folded = (text) => text.toLowerCase().replace(/\s+/g, "");

/**
 * Without template arguments and parameters, as in "std::vector::push_back".
 * @param {string} name folded
 */
function bare(name) {
  let depth = 0;

  return name.replace(/operator(?:\(\)|<=>|<<?=?|>>?=?|->)|->|[^]/g, (part) => {
    const wasInside = depth > 0;

    if (part === "<" || part === "(") depth++;
    else if (wasInside && (part === ">" || part === ")")) depth--;
    return wasInside || depth > 0 ? "" : part;
  });
}

/**
 * Whether TEXT has all of PARTS, in their order.
 * @param {string} text
 * @param {string[]} parts
 */
function hasParts(text, parts) {
  let at = 0;

  return parts.every((part) => {
    const found = text.indexOf(part, at);

    at = found + part.length;
    return found >= 0;
  });
}

export class Names {
  /** @param {Name[]} all by function */
  constructor(all) {
    /** @type {Map<string, number>} */
    const copies = new Map();

    this.all = all;
    /** A name and not a position, so that a link still holds in the page of the next run. */
    this.keys = all.map(({ name }) => {
      const copy = (copies.get(name) || 0) + 1;

      copies.set(name, copy);
      return copy === 1 ? name : `${name}\t${copy}`;
    });
    this.positions = new Map(this.keys.map((key, fn) => [key, fn]));
    /** @private */
    this.spellings = remembered(() => all.map(({ name, full = "" }) => ({ short: folded(name), bare: bare(folded(name)), full: folded(full) })));
  }

  /**
   * @param {string} key
   * @returns {number} the function, or -1
   */
  find(key) {
    const fn = this.positions.get(key);

    return fn === undefined ? -1 : fn;
  }

  /**
   * @param {string} typed a part of a name, with * for anything; or the start of a library's name
   * @returns {Uint8Array | null} 1 for each function that it finds; null if nothing was typed
   */
  search(typed) {
    const query = folded(typed);
    const find = (/** @type {string} */ text) => {
      const parts = text.split("*");
      const wantsFull = bare(text) !== text;

      return Uint8Array.from(this.spellings(), (name, fn) => Number(
        hasParts(name.short, parts) || hasParts(wantsFull ? name.full : name.bare, parts) ||
        (text.length >= LIBRARY_LETTERS && this.all[fn].library.toLowerCase().startsWith(text))));
    };
    const hits = query ? find(query) : null;

    // The source spells arguments in its own way, as in "Table<Key>::get(const Key &key)".
    return hits && !hits.includes(1) && bare(query) ? find(bare(query)) : hits;
  }
}
