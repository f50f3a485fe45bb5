// The flame graph, growing down from the outermost function.
/* global profile, byId, element, formatShare */
/* exported drawFlames, matchedSeconds */

const FRAME_HEIGHT = 20;
const NARROWEST_FRAME = 0.001;

const frameName = (node) => (node.fn < 0 ? "all" : profile.functions[node.fn][0]);

// A hue for each module, and a shade for each function.
function frameColour(node) {
  if (node.fn < 0) return "#cbd5e1";
  const module = profile.functions[node.fn][1];
  return `hsl(${(module * 67 + 325) % 360}, 75%, ${68 + ((node.fn * 7) % 5) * 3}%)`;
}

function makeFrame(node, box, view) {
  const frame = element("button", frameName(node), "frame");
  const module = node.fn < 0 ? "" : `\n${profile.modules[profile.functions[node.fn][1]]}`;
  frame.title = `${frameName(node)}${module}\n${formatShare(node.total, view.root.total)}`;
  frame.classList.toggle("match", Boolean(view.matches && view.matches[node.fn]));
  Object.assign(frame.style, {
    left: `${100 * box.left}%`,
    width: `${100 * box.width}%`,
    top: `${box.depth * FRAME_HEIGHT}px`,
    background: frameColour(node),
  });
  frame.onclick = () => view.zoom(node);
  return frame;
}

// VIEW has the root, the node in focus, the search's matches, and what a click calls.
function drawFlames(view) {
  const frames = document.createDocumentFragment();
  const above = [];
  for (let node = view.focus.parent; node; node = node.parent) above.unshift(node);
  above.forEach((node, depth) => {
    frames.appendChild(makeFrame(node, { left: 0, width: 1, depth }, view)).classList.add("above");
  });

  const pending = [[view.focus, { left: 0, width: 1, depth: above.length }]];
  let deepest = 0;
  while (pending.length) {
    const [node, box] = pending.pop();
    let left = box.left;
    frames.appendChild(makeFrame(node, box, view));
    deepest = Math.max(deepest, box.depth);
    for (const child of node.children.sort((a, b) => b.total - a.total)) {
      const width = child.total / view.focus.total;
      if (width >= NARROWEST_FRAME) pending.push([child, { left, width, depth: box.depth + 1 }]);
      left += width;
    }
  }
  byId("flames").replaceChildren(frames);
  byId("flames").style.height = `${(deepest + 1) * FRAME_HEIGHT}px`;
}

// The time during which any matching function was on the stack.
function matchedSeconds(root, matches) {
  const pending = [root];
  let seconds = 0;
  while (pending.length) {
    const node = pending.pop();
    if (matches[node.fn]) seconds += node.total;
    else for (const child of node.children) pending.push(child);
  }
  return seconds;
}
