// The timeline: the three states, who had the CPU, and choosing a range of time.
import assert from "node:assert/strict";
import {
  assertFunctionsEqual, assertThreadsEqual, check, chooseThread, click, colour, coloursOf, go, hash, open, page, placeOf, press, rows, text,
  textsOf, tipAt, travel,
} from "./reader.js";

check("waiting for a CPU is not being blocked", async () => {
  await open("slow.gmon");
  assert.match(await tipAt(...await placeOf(0, 1 / 8)), /Running on CPU 0 for 1.00 s/);
  assert.match(await tipAt(...await placeOf(0, 3 / 8)), /Waiting for CPU 0 for 1.00 s after a preemption, mostly for second 8/);
  assert.match(await tipAt(...await placeOf(0, 7 / 8)), /Blocked for 1.00 s/);

  const colours = await coloursOf("timeline");

  for (const state of ["running", "queued", "blocked"]) assert.ok(colours[await colour(state)] > 4000, state);
  await click("button", "By CPU");
  assert.match(await tipAt(...await placeOf(0, 3 / 8)), /second 8 ran for 1.00 s/);
});

// Speed is not timed: the work of one drawing is counted instead.
check("drawing goes by pixels, not by switches", async () => {
  await open("fast.gmon");
  assert.match(await tipAt(...await placeOf(0, 0.5)), /Here: (49|5[01])% running, 2[456]% waiting for a CPU, 2[456]% blocked/);
  await page.$eval("#timeline canvas", (canvas) => {
    const context = canvas.getContext("2d");

    window.rectangles = 0;
    context.fillRect = () => window.rectangles++;
  });
  await page.focus("#timeline");
  await press("+");
  assert.equal(await page.evaluate(() => window.rectangles > 0 && window.rectangles < 10000), true);
  await press(...Array(25).fill("+"));
  await page.waitForFunction(() => /view=1\.99999\d,2\.00001\d/.test(location.hash));
  await press("Escape");
  assert.equal(await hash(), "");
});

async function drag(from, to) {
  await page.mouse.move(...await placeOf(0, from));
  await page.mouse.down();
  await page.mouse.move(...await placeOf(0, to), { steps: 3 });
  await page.mouse.up();
}

/** The range in the URL, as options. */
const rangeWords = async () => [...(await hash()).matchAll(/\b(from|to)=([^&]*)/g)].map(([, key, value]) => `--${key}=${value}`);

check("dragging filters everything else", async () => {
  for (const profile of ["shop", "wall", "crowd"]) {
    await open(profile);
    await drag(0.15, 0.6);

    const words = await rangeWords();

    assert.equal(words.length, 2);
    await assertFunctionsEqual(...words, profile);
    await assertThreadsEqual(...words, profile);
    assert.match(await text("#range-hint"), /each edge is off by up to|edges are exact/);
    await travel(-3);
    await assertFunctionsEqual(profile);
  }
});

check("a wait that began before the range", async () => {
  await open("sliced.gmon");
  await go("tab=threads&thread=0&from=1.25&to=1.5");
  assert.match(await text("#thread"), /lost to them250 ms/);
  assert.deepEqual((await rows("#rivals")).map(({ name, time }) => [name, time]), [["second 8", "250 ms"]]);
});

check("a range's ends snap to marks, between which counts are exact", async () => {
  await open("shop");

  const { marks, end } = await page.evaluate(async () => {
    const { data } = (await import("tool/page/profile/main.js")).profile;

    return { marks: data.threads.flatMap((thread) => thread.marks), end: data.end };
  });

  assert.match(await tipAt(...await placeOf(0, marks[0].time / end)), /Mark “open <img src=x>”/);
  await drag(marks[0].time / end + 0.002, marks[1].time / end - 0.002);
  await chooseThread("app");
  assert.equal((await rows("#functions")).find(({ name }) => name === "leaf").calls, "33");
});

check("marks have labels, and a drag snaps to those of a thread that is not chosen", async () => {
  await open("marked.gmon");
  await chooseThread("second");

  const texts = await textsOf("timeline");

  assert.ok(texts.includes("load") && texts.includes("compact"), texts.join());
  await drag(0.252, 0.748);
  assert.deepEqual(await rangeWords(), ["--from=4", "--to=12"]);
});

check("a click on a thread's name may slip", async () => {
  await open("marked.gmon");
  await go("from=4&to=12");

  const [x, y] = await placeOf(1, 0);

  await page.mouse.move(x - 60, y);
  await page.mouse.down();
  await page.mouse.move(x - 52, y - 9, { steps: 2 });
  await page.mouse.up();
  assert.match(await text("#thread-menu :checked"), /^second/);
  assert.deepEqual(await rangeWords(), ["--from=4", "--to=12"]);
});

check("a range within an exported range", async () => {
  const between = ["--between", "open <img src=x>,closed"];

  await open(...between, "shop");
  assert.match(await text("#selection"), /--between open <img src=x>,closed/);
  await assertFunctionsEqual(...between, "shop");
  await drag(0.1, 0.9);

  const words = await rangeWords();

  await assertFunctionsEqual(...between, ...words, "shop");
  await assertThreadsEqual(...between, ...words, "shop");
});
