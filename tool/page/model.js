// The profile, and its sums for a choice of threads.
/* exported profile, byId, element, formatSeconds, formatShare, sumProfile, matchFunctions */
"use strict";

const byId = (id) => document.getElementById(id);
const profile = JSON.parse(byId("profile").textContent);

// Names only ever go in as text, never as markup.
function element(tag, text, className) {
  const made = document.createElement(tag);
  made.textContent = text;
  if (className) made.className = className;
  return made;
}

function formatSeconds(seconds) {
  if (seconds > 0 && seconds < 0.001) return `${(seconds * 1e6).toFixed(0)} \u00b5s`;
  return `${seconds.toFixed(3)} s`;
}

function formatShare(seconds, whole) {
  return `${formatSeconds(seconds)} (${(whole ? (100 * seconds) / whole : 0).toFixed(1)}%)`;
}

// Node 0 is the root above every stack; each other node comes after its parent.
function makeTree(takesThread) {
  const nodes = [{ fn: -1, parent: null, children: [], self: 0, total: 0 }];
  for (let i = 0; i < profile.nodes.length; i += 2) {
    const parent = nodes[profile.nodes[i]];
    nodes.push({ fn: profile.nodes[i + 1], parent, children: [], self: 0, total: 0 });
  }
  for (let i = 0; i < profile.samples.length; i += 3) {
    if (takesThread(profile.samples[i])) nodes[profile.samples[i + 1] + 1].self += profile.samples[i + 2];
  }
  for (let i = nodes.length - 1; i > 0; i--) {
    const node = nodes[i];
    node.total += node.self;
    node.parent.total += node.total;
    if (node.total > 0) node.parent.children.push(node);
  }
  return nodes[0];
}

// A function's total counts each sample once, however often it is on the stack.
function addTimes(root, rows) {
  const depths = new Uint32Array(rows.length);
  const pending = root.children.map((node) => [node, true]);
  while (pending.length) {
    const [node, entering] = pending.pop();
    depths[node.fn] += entering ? 1 : -1;
    if (!entering) continue;
    rows[node.fn].self += node.self;
    if (depths[node.fn] === 1) rows[node.fn].total += node.total;
    pending.push([node, false]);
    for (const child of node.children) pending.push([child, true]);
  }
}

function sumProfile(takesThread) {
  const root = makeTree(takesThread);
  const rows = profile.functions.map(([name, module, inlined], fn) => (
    { fn, name, inlined, module: profile.modules[module], self: 0, total: 0, calls: 0 }));
  addTimes(root, rows);
  for (let i = 0; i < profile.calls.length; i += 3) {
    if (takesThread(profile.calls[i])) rows[profile.calls[i + 1]].calls += profile.calls[i + 2];
  }
  return { root, rows: rows.filter((row) => row.total > 0 || row.calls > 0) };
}

// For each function, whether its name or module holds TEXT; null if there is no search.
function matchFunctions(text) {
  const wanted = text.trim().toLowerCase();
  if (!wanted) return null;
  return profile.functions.map(([name, module]) => (
    name.toLowerCase().includes(wanted) || profile.modules[module].toLowerCase().includes(wanted)));
}
