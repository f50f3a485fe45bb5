// Searching: what is found, where it is marked, and what stays as it was.
import assert from "node:assert/strict";
import { boxOf, check, click, colour, coloursOf, go, gmon, hash, open, page, painted, press, rows, show, text, tipAt, travel } from "./reader.js";

const found = async () => (await rows("#functions")).map(({ name }) => name);
const typed = () => page.$eval("#search", ({ value }) => value);

/** Type over what the box has. */
async function search(words) {
  await page.$eval("#search", (box) => {
    box.focus({ preventScroll: true });
    box.select();
  });
  await page.keyboard.type(words);
  await painted();
}

check("search hits have a colour of their own", async () => {
  await open("shop");

  const hit = await colour("hit");

  assert.equal((await coloursOf("flames"))[hit], undefined);
  await press("/", "W", "e", "i");
  assert.ok((await coloursOf("flames"))[hit] > 1000);
  assert.deepEqual(await found(), ["weigh"]);
  assert.match(await text("#status"), /^1 function found/);
  await press("Escape");
  assert.equal((await coloursOf("flames"))[hit], undefined);
  await search("wrap");
  assert.match(await text("#status"), /1 in inlined code/);
});

check("the total and a search's share are of what is in view", async () => {
  await open("deep.gmon");
  for (const [link, status] of [
    ["search=shared", /^1 function found, on the stack for 4\.0\d* ±\S+ s \(40\.0%\)$/],
    ["zoom=main/left", /^4\.0\d* ±\S+ s in view, 40\.0% of all$/],
    ["zoom=main/left&search=shared", /^1 function found in view, on the stack for 1\.00 ±\S+ s \(25\.0% of the view\)$/],
    ["zoom=shared&direction=up&search=left", /^1 function found in view, on the stack for 1\.00 ±\S+ s \(25\.0% of the view\)$/],
    ["zoom=main/right&search=needle", /^0 functions found in view; 1 outside the view$/],
    ["search=unsampled", /^0 functions found; 1 with calls but no samples$/],
  ]) {
    await go(link);
    assert.match(await text("#status"), status);
  }
});

/** The middle of the pixels that have the colour of hits. */
async function markerPlace() {
  const { x, y } = await boxOf("flames");
  const place = await page.$eval("#flames canvas", (canvas, wanted) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const [red, green, blue] = wanted.split(",").map(Number);
    const pixels = [];

    for (let i = 0; i < data.length; i += 4) if (data[i] === red && data[i + 1] === green && data[i + 2] === blue) pixels.push(i / 4);
    return pixels.length >= 20 && [(at) => at % canvas.width, (at) => Math.floor(at / canvas.width)]
      .map((part) => pixels.reduce((sum, at) => sum + part(at), 0) / pixels.length);
  }, await colour("hit"));

  assert.ok(place, "nothing is marked");
  return [x + place[0], y + place[1]];
}

check("a marker leads to a hit that is below the rows or among narrow frames", async () => {
  await open("deep.gmon");
  for (const [name, more] of [["needle", ""], ["speck", ""], ["left", "&direction=up&zoom=needle"], ["speck", "&direction=up"]]) {
    await go(`search=${name}${more}`);
    assert.match(await tipAt(...await markerPlace()), /A click zooms to this hit/);
    await page.mouse.down();
    await page.mouse.up();
    await painted();
    assert.equal(await text("#function h2"), name);
    assert.ok((await coloursOf("flames"))[await colour("hit")] > 10000, name);
  }
});

check("Next hit visits each function that was found", async () => {
  const visited = [];

  await open("deep.gmon");
  await go("search=e*d&zoom=main/right/part1");
  for (let i = 0; i < 4; i++) {
    await click("button", "Next hit");
    visited.push(/fn=(\w+)/.exec(await hash())[1]);
  }
  assert.deepEqual(visited, ["shared", "needle", "leveldb", "shared"]);
});

check("a name may be typed as the source has it", async () => {
  await open("deep.gmon");
  for (const words of ["SkipListWithArena::WriteBatchInternal::Insert", "Box::operator <", "Box<T>::operator<(const Box &other)", "Box<int>::"]) {
    await go(`search=${encodeURIComponent(words)}`);
    assert.equal((await found()).length, 1, words);
  }
  await go("search=Box::operator>");
  assert.deepEqual(await found(), []);
});

check("a search starts the table from its top, and leaves the page where it is", async () => {
  for (const width of [1280, 1000]) {
    await show(gmon("export", "--format", "html", "deep.gmon"), width);
    await page.$eval("#functions", (table) => (table.scrollTop = 300));

    const top = await page.evaluate(() => (scrollTo(0, 1e6), scrollY));

    assert.ok(top > 100);
    await press("/", "p");
    assert.equal(await page.$eval("#functions", ({ scrollTop }) => scrollTop), 0);
    await press("a", "r", "z", "z");
    assert.equal(await page.evaluate(() => scrollY), top);
  }
});

check("Back restores a search that was cleared or replaced", async () => {
  await open("deep.gmon");
  await search("left");
  await search("part");
  await press("Escape");
  await search("step");
  await press("Backspace", "Backspace", "Backspace", "Backspace", "Enter");
  for (const words of ["step", "", "part", "left", ""]) {
    await travel(-1);
    assert.equal(await typed(), words);
  }
});
