// Moving about: history, zoom, search, the keyboard, themes and narrow windows.
import assert from "node:assert/strict";
import {
  assertFunctionsEqual, boxOf, check, chooseThread, click, colour, coloursOf, gmon, hash, open, page, painted, press, rows, show, text,
  tip, tipAt, travel,
} from "./reader.js";

const FLAME_ROW = 19;

async function frameAt(row, share) {
  const { x, y, width } = await boxOf("flames");

  return (await tipAt(x + share * width, y + (row + 0.5) * FLAME_ROW)).split("\n")[0];
}

check("Back and Forward keep a thread's figures under its name", async () => {
  await open("shop");
  await chooseThread("packer");
  await chooseThread("<img");
  await travel(-1);
  assert.match(await text("#thread-menu :checked"), /^packer/);
  await assertFunctionsEqual("--thread", "packer", "shop");
  await travel(-1);
  assert.match(await text("#thread-menu :checked"), /^All/);
  await assertFunctionsEqual("shop");
  await travel(2);
  assert.match(await text("#thread-menu :checked"), /^<img/);
  await assertFunctionsEqual("--thread", "<img*", "shop");
});

check("zoom is in the URL", async () => {
  await open("odd");
  assert.equal(await frameAt(2, 0.95), "__proto__");
  assert.equal(await frameAt(3, 0.1), "a/b&c=#%20");
  await page.mouse.down();
  await page.mouse.up();
  assert.match(await hash(), /zoom=main\//);
  await page.reload();
  await painted();
  assert.equal(await frameAt(3, 0.95), "a/b&c=#%20");
  assert.equal(await text("#function h2"), "a/b&c=#%20");
  await click("button", "Zoom out");
  assert.equal(await frameAt(2, 0.95), "__proto__");
});

check("bottom-up has callers under their callees", async () => {
  await open("odd");
  await click("button", "Bottom-up");
  assert.deepEqual([await frameAt(1, 0.5), await frameAt(2, 0.5), await frameAt(3, 0.5)], ["a/b&c=#%20", "<b>bold</b>", "main"]);
  assert.match(await tip(), /^0\.40 ±0\.05 s \(57%\) on this path$/m);
});

check("search hits have a colour of their own", async () => {
  await open("shop");

  const hit = await colour("hit");

  assert.equal((await coloursOf("flames"))[hit], undefined);
  await press("/", "W", "e", "i");
  assert.ok((await coloursOf("flames"))[hit] > 1000);
  assert.deepEqual((await rows("#functions")).map(({ name }) => name), ["weigh"]);
  assert.match(await text("#status"), /^1 function found/);
  await press("Escape");
  assert.equal((await coloursOf("flames"))[hit], undefined);
});

async function tabTo(selector) {
  for (let i = 0; i < 40; i++) {
    await page.keyboard.press("Tab");
    if (await page.evaluate((wanted) => document.activeElement.matches(wanted), selector)) return;
  }
  assert.fail(`Tab does not reach ${selector}`);
}

check("the keyboard alone", async () => {
  await open("shop");
  await tabTo("#timeline");
  for (let i = 0; i < 4 && !(await tip()).startsWith("packer"); i++) await press("ArrowDown");
  await press("Enter");
  assert.match(await text("#thread-menu :checked"), /^packer/);
  await tabTo("#flames");
  for (let i = 0; i < 6 && !(await tip()).startsWith("pack\n"); i++) await press("ArrowDown");
  await press("Enter");
  assert.match(await hash(), /zoom=.*packer\/pack&/);
  await tabTo("#functions tbody tr");
  await press("Home", "ArrowDown", "Enter");
  assert.equal(await text("#function h2"), (await rows("#functions"))[1].name);
  await tabTo("#callers tbody tr");

  const [caller] = await rows("#callers");

  await press("Enter");
  assert.equal(await text("#function h2"), caller.name);
});

check("the dark theme", async () => {
  const lightness = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));

  await open("shop");
  assert.ok(await lightness() > 200);
  await click("button", "Dark");
  assert.ok(await lightness() < 50);
  assert.ok((await coloursOf("timeline"))[await colour("blocked")] > 1000);
  // Firefox's protocol cannot change the system's theme.
  if (process.env.BROWSER !== "chromium") return;
  await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
  await open("odd");
  assert.ok(await lightness() < 50);
  await page.emulateMediaFeatures([]);
});

check("400 pixels are enough", async () => {
  const overflow = (selector) => page.$eval(selector, (found) => Math.max(0, found.scrollWidth - found.clientWidth));

  await show(gmon("export", "--format", "html", "wall"), 400);
  for (const selector of ["html", "#functions", "#callers"]) assert.equal(await overflow(selector), 0, selector);
  await click("button", "Threads");
  for (const selector of ["html", "#threads"]) assert.equal(await overflow(selector), 0, selector);
  await show(gmon("diff", "--html", "shop", "busier"), 400);
  for (const selector of ["html", "#functions"]) assert.equal(await overflow(selector), 0, selector);
});
