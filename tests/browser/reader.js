// Reading a page as a person would, and the command line's output to compare it with.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "node:test";
import { launch } from "./launch.js";

const problems = [];
let files = 0;

export let page;

async function start() {
  page = await (await launch(process.env.BROWSER)).newPage();
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("request", (request) => /^(file|data):/.test(request.url()) || problems.push(`asked for ${request.url()}`));
}

export const close = () => page.browser().close();

/** A test that also fails if the page has an error, or asks for anything outside itself. */
export const check = (name, body) => test(name, async () => {
  if (!page) await start();
  await body();
  assert.deepEqual(problems.splice(0), []);
});

const run = (words) => spawnSync("gmon", words, { encoding: "utf8", maxBuffer: 2 ** 30 });

export function gmon(...words) {
  const { status, stdout, stderr } = run(words);

  assert.ok([0, 3, 4].includes(status), stderr);
  return stdout;
}

export const json = (command, ...words) => JSON.parse(gmon(command, "--json", ...words));
export const warningsOf = (...words) => run(words).stderr.split("\n").filter(Boolean).map((line) => line.replace("gmon: ", ""));

/** Wait for the canvases to be painted. */
export const painted = () => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

export async function show(html, width = 1400) {
  const path = resolve(`page${++files}.html`);

  writeFileSync(path, html);
  await page.setViewport({ width, height: 1000 });
  await page.goto(`file://${path}`);
  await painted();
}

export const open = (...words) => show(gmon("export", "--format", "html", ...words));
export const text = (selector) => page.$eval(selector, (found) => found.textContent);
export const hash = () => page.evaluate(() => location.hash);

export async function reload() {
  await page.reload();
  await painted();
}

/** Follow a link within the page. */
export async function go(to) {
  await page.evaluate((wanted) => new Promise((done) => {
    addEventListener("hashchange", () => done(), { once: true });
    location.hash = wanted;
  }), to);
  await painted();
}

export async function travel(steps) {
  await page.evaluate((by) => new Promise((done) => {
    addEventListener("popstate", () => done(), { once: true });
    history.go(by);
  }), steps);
  await painted();
}

export async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
  await painted();
}

/** Click the first of SELECTOR that has WORDS in it. */
export async function click(selector, words) {
  const found = await page.evaluateHandle((all, wanted) =>
    [...document.querySelectorAll(all)].find(({ textContent }) => textContent.includes(wanted)), selector, words);

  assert.ok(found.asElement(), `no ${selector} has ${words}`);
  await found.click();
  await painted();
}

export async function chooseThread(name) {
  await page.select("#thread-menu", await page.$$eval("#thread-menu option", (options, wanted) =>
    options.find(({ textContent }) => textContent.startsWith(wanted)).value, name));
}

/** A table's rows, each with its cells' texts by column.  NAME lacks the tags after it. */
export const rows = (selector) => page.$eval(selector, (table) => {
  const keys = [...table.querySelectorAll("thead th")].map((heading) => heading.dataset.key || heading.textContent);

  // Rows are made as they scroll near.
  for (let count = -1; count < table.querySelectorAll("tr").length;) {
    count = table.querySelectorAll("tr").length;
    table.scrollTop = table.scrollHeight;
    table.dispatchEvent(new Event("scroll"));
  }
  table.scrollTop = 0;
  return [...table.querySelectorAll("tbody:not(.inlined) tr:not(.file)")].map((row) => Object.fromEntries([...row.cells].map((cell, i) =>
    [keys[i], (cell.querySelector(".name > span") || cell).textContent])));
});

/** The place of a canvas, and whatever tip is showing. */
export const boxOf = async (id) => (await page.$(`#${id} canvas`)).boundingBox();
export const tip = () => page.$$eval(".tip:not([hidden]) > *", (lines) => lines.map(({ textContent }) => textContent).join("\n"));

export async function tipAt(x, y) {
  await page.mouse.move(Math.round(x), Math.round(y));
  return tip();
}

const ROW = 17;

/** Where a share of the time in view is, on a row of the timeline; -1 is the band above the first. */
export async function placeOf(row, share) {
  const { x, y, width } = await boxOf("timeline");
  const gutter = Math.min(190, Math.round(0.14 * width));
  const head = await page.evaluate(async () =>
    (await import("tool/page/timeline/paint.js")).headOf((await import("tool/page/profile/main.js")).profile));

  return [Math.round(x + gutter + share * (width - gutter)), Math.round(y + head + (row + 0.5) * ROW)];
}

const FLAME_ROW = 19;

/** The name of the frame at a share of the flame graph's width, to which this moves the pointer. */
export async function frameAt(row, share) {
  const { x, y, width } = await boxOf("flames");

  return (await tipAt(x + share * width, y + (row + 0.5) * FLAME_ROW)).split("\n")[0];
}

/** The colours that a canvas has, as "r,g,b", each with its number of pixels. */
export const coloursOf = (id) => page.$eval(`#${id} canvas`, (canvas) => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const counts = new Map();

  for (const pixel of new Uint32Array(data.buffer)) if (pixel >>> 24 === 255) counts.set(pixel, (counts.get(pixel) || 0) + 1);
  return Object.fromEntries([...counts].map(([pixel, count]) => [[0, 8, 16].map((shift) => (pixel >> shift) & 255).join(), count]));
});

/** What a canvas writes when it is painted. */
export async function textsOf(id) {
  await page.$eval(`#${id} canvas`, (canvas) => {
    window.texts = [];
    canvas.getContext("2d").fillText = (words) => window.texts.push(words);
    dispatchEvent(new Event("themechange"));
  });
  await painted();
  return page.evaluate(() => window.texts);
}

/** A custom property of the style sheet, as "r,g,b". */
export const colour = (name) => page.evaluate((wanted) =>
  getComputedStyle(document.body).getPropertyValue(`--${wanted}`).match(/\w\w/g).map((hex) => parseInt(hex, 16)).join(), name);

/** Cells as the command line has them, but for its spacing. */
export const line = (...cells) => cells.filter(Boolean).join(" ").replace(/(\d),(?=\d)/g, "$1");

/** The rows of the first table in OUTPUT, without the library and the tags after a name. */
export const tableOf = (output, heading) => output.slice(output.search(heading)).split("\n\n")[0].trim().split("\n").slice(1)
  .map((row) => row.trim().replace(/ +/g, " ").replace(/( \([^ ]*\.so[^ ]*\))?( \[inlined\])?$/, ""));

export async function assertFunctionsEqual(...words) {
  const output = gmon("report", "--all", ...words);
  // The text leaves these out where it has no room.
  const [hasSelf, hasTotal] = [/^ *self s.*self.call/m, /^ *self s.*total.call/m].map((heading) => heading.test(output));
  const shown = (await rows("#functions")).map((row) => line(row.self, row.self_share, row.waiting, row.kernel, row.faults, row.total, row.total_share,
    row.calls, hasSelf && row.self_per_call, hasTotal && row.total_per_call, row.name));

  assert.ok(shown.length > 0);
  assert.deepEqual(shown.sort(), tableOf(output, /^ *self s/m).sort());
}

export async function assertThreadsEqual(...words) {
  await click("button", "Threads");
  assert.deepEqual(
    (await rows("#threads")).map((row) => line(row.name.split(" ").pop(), row.running, row.user, row.kernel, row.queued, row.blocked)).sort(),
    tableOf(gmon("threads", ...words), /^ *pid/m).map((row) => row.split(" ").slice(1, 7).join(" ")).sort());
  await click("button", "Functions");
}

export async function assertChangesEqual(output) {
  // The text leaves this out where it has no room.
  const hasSelf = output.includes("in self");

  assert.deepEqual(
    (await rows("#functions")).map((row) =>
      line(row.before, row.after, hasSelf && row.self, row.kernel, row.faults, row.calls, row.from_calls, row.from_cost, row.verdict, row.name)),
    tableOf(output, /^ *total s was/m).filter((row) => !row.includes("--all")));
}

/** The page shows the Threads table, and WORDS choose the same time for gmon sched. */
export async function assertPreemptionsEqual(...words) {
  const { threads } = json("sched", "--all", ...words);
  const shown = await rows("#threads");

  assert.ok(shown.length > 0);
  for (const { name } of shown) {
    const thread = threads.find(({ tid }) => name.endsWith(` ${tid}`));

    await click("#threads .name span", name);
    if (thread.sampled) continue;
    assert.equal(Number(line(/preemptions([\d,]+)/.exec(await text("#thread"))[1])), thread.preemptions, name);
    assert.deepEqual((await rows("#rivals")).map(({ count }) => Number(line(count))).sort(), thread.preempted_by.map(({ count }) => count).sort());
  }
}
