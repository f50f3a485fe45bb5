// Moving about: history, zoom, search, the keyboard, themes and narrow windows.
import assert from "node:assert/strict";
import {
  assertFunctionsEqual, check, chooseThread, click, colour, coloursOf, frameAt, gmon, go, hash, open, page, press, reload, rows, show, text,
  tip, travel,
} from "./reader.js";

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
  await reload();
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
  await reload();
  assert.ok(await lightness() < 50);
  assert.ok((await coloursOf("timeline"))[await colour("blocked")] > 1000);
  // Firefox's protocol cannot change the system's theme.
  if (process.env.BROWSER !== "chromium") return;
  await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
  await open("odd");
  assert.ok(await lightness() < 50);
  await page.emulateMediaFeatures([]);
});

check("the tables keep their orders on reload", async () => {
  const names = async (table) => (await rows(table)).map(({ name }) => name);

  await open("shop");
  await go("fn=leaf");
  for (const table of ["#callers", "#threads"]) {
    const before = await names(table);

    for (let i = 0; i < 2; i++) await click(`${table} th button`, "");

    const after = await names(table);

    assert.notDeepEqual(after, before);
    await reload();
    assert.deepEqual(await names(table), after);
    await click("button", "Threads");
  }
});

check("the thread menu shows the chosen thread's details", async () => {
  await open("shop");
  await click("button", "Threads");
  await click("#threads .name span", "porter");
  await chooseThread("packer");
  assert.match(await text("#thread h2"), /^packer/);
});

check("at 1280 pixels, names and source have room", async () => {
  const cutOff = (selector) => page.$$eval(selector, (all) => all.filter((each) => each.scrollWidth > each.clientWidth).map(({ textContent }) => textContent));

  await show(gmon("export", "--format", "html", "deep.gmon"), 1280);
  assert.deepEqual(await cutOff("#functions .scope, #functions .last"), []);
  await show(gmon("export", "--format", "html", "wall"), 1280);
  await go("fn=pack");
  assert.deepEqual(await cutOff("#source"), []);
  assert.ok(await page.$eval("#source small", (interval) => interval.offsetWidth) > 0);
});

check("a scope that is cut keeps room for its ellipsis", async () => {
  await show(gmon("export", "--format", "html", "deep.gmon"), 400);

  const scopes = await page.$$eval("#functions .scope", (all) => all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.clientWidth));

  assert.equal(scopes.length, 1);
  assert.ok(scopes[0] >= 20, `${scopes[0]} pixels`);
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
