// The waits for other threads under the reader's filters, as tool/waits/sum.c sums them.
import { sharesOfSlices } from "tool/page/model/part.js";

/** @typedef {import("tool/page/model/data.js").Waits} Waits */

/** @typedef {{words: string, fn: number, seconds: number, chains: Map<string, number>}} Party CHAINS have parts of its seconds */

/**
 * @typedef {object} Row
 * @property {number} object
 * @property {number} seconds
 * @property {number} count
 * @property {Set<number>} threads that waited
 * @property {Map<string, Party>} waiters
 * @property {Map<string, Party>} holders
 */

/**
 * @param {Map<string, Party>} parties
 * @param {{words: string, fn: number}} party
 * @param {number} seconds
 */
function charge(parties, { words, fn }, seconds, chain = "") {
  const party = parties.get(words) || { words, fn, seconds: 0, chains: new Map() };

  parties.set(words, party);
  party.seconds += seconds;
  if (chain) party.chains.set(chain, (party.chains.get(chain) || 0) + seconds);
}

/**
 * @param {import("tool/page/model/data.js").Data} data
 * @param {Waits} waits
 * @param {import("tool/page/model/data.js").Range} range
 * @param {number[]} threads
 * @returns {Row[]} by group, and then the longest first
 */
export function sumWaits(data, { objects, blames, amounts }, range, threads) {
  const shares = sharesOfSlices(data, range, amounts);
  const isChosen = new Set(threads);
  const ofBlame = new Float64Array(blames.length);
  /** @type {Row[]} */
  const rows = objects.map((_, object) => ({ object, seconds: 0, count: 0, threads: new Set(), waiters: new Map(), holders: new Map() }));

  amounts.blame.forEach((blame, i) => {
    if (shares[i] === 0 || !isChosen.has(amounts.thread[i])) return;
    ofBlame[blame] += shares[i] * amounts.seconds[i];
    rows[blames[blame].object].count += shares[i] * amounts.count[i];
    rows[blames[blame].object].threads.add(amounts.thread[i]);
  });
  blames.forEach(({ object, waiter, holder, chain }, blame) => {
    if (ofBlame[blame] === 0) return;
    rows[object].seconds += ofBlame[blame];
    charge(rows[object].waiters, waiter, ofBlame[blame]);
    charge(rows[object].holders, holder, ofBlame[blame], chain);
  });
  return rows.filter(({ seconds }) => seconds > 0).sort((a, b) => objects[a.object].group - objects[b.object].group || b.seconds - a.seconds);
}
