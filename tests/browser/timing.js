// node timing.js BROWSER PAGE prints the milliseconds that a page takes to open and to follow each
// kind of change, up to the frame that shows it.  It is for bench/run, and asserts nothing.
import { resolve } from "node:path";
import { launch } from "./launch.js";

const ROUNDS = 5;

const painted = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));

async function timed(page, act) {
  const began = performance.now();

  await act();
  await painted(page);
  return performance.now() - began;
}

const press = (page, words) => page.$$eval("button", (all, wanted) => all.find(({ textContent }) => textContent === wanted).click(), words);

/** Each is timed in turn, on a page that has just been opened. */
async function* actions(page, path) {
  yield ["open", () => page.goto(`file://${resolve(path)}`)];

  const [timeline, flames] = await Promise.all(["#timeline", "#flames"].map(async (id) => (await page.$(id)).boundingBox()));
  const along = (share) => page.mouse.move(Math.round(timeline.x + share * timeline.width), Math.round(timeline.y + 50));

  yield ["point at the timeline", () => along(0.3)];
  await page.mouse.down();
  await along(0.4);
  await painted(page);
  yield ["a step of a drag", () => along(0.9)];
  yield ["choose a range", () => page.mouse.up()];
  yield ["zoom the timeline", () => page.keyboard.press("+")];
  yield ["zoom the flame graph", () => page.mouse.click(Math.round(flames.x + 1), Math.round(flames.y + 85))];
  yield ["bottom-up", () => press(page, "Bottom-up")];
  await press(page, "Top-down");
  await page.focus("#search");
  yield ["search", () => page.keyboard.press("7")];
  yield ["inlined code", () => page.click("#inline")];
  yield ["choose a thread", () => page.select("#thread-menu", "7")];
  yield ["table of threads", () => press(page, "Threads")];
}

async function main(command, path) {
  const browser = await launch(command);
  const times = new Map();

  try {
    for (let round = 0; round < ROUNDS; round++) {
      const page = await browser.newPage();

      for await (const [name, act] of actions(page, path)) times.set(name, [...(times.get(name) || []), await timed(page, act)]);
      await page.close();
    }
  } finally {
    await browser.close();
  }
  for (const [name, all] of times) {
    const [low, median, high] = all.sort((a, b) => a - b).slice(1, -1).map(Math.round);

    console.log(`${name}\t${median} (${low} to ${high})`);
  }
}

main(...process.argv.slice(2));
