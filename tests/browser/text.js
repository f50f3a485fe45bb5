// Whatever a user named or wrote stays text.
import assert from "node:assert/strict";
import { assertFunctionsEqual, check, click, gmon, open, page, rows, show, text } from "./reader.js";

async function assertNoMarkup() {
  assert.deepEqual(await page.$$eval("img, b, i:not(.swatch i), body script", (found) => found.map(({ outerHTML }) => outerHTML)), []);
}

check("functions' names", async () => {
  await open("odd");
  await assertFunctionsEqual("odd");
  await click("#functions tr", "</script><!--");
  assert.equal(await text("#function h2"), "</script><!--");
  await assertNoMarkup();
  await show(gmon("diff", "--html", "--all", "odd", "odd"));
  assert.ok((await rows("#functions")).some(({ name }) => name === "<b>bold</b>"));
  await assertNoMarkup();
});

check("a thread's name with an escape and a stray byte", async () => {
  await open("names");
  await click("button", "Threads");
  assert.ok(gmon("threads", "names").includes(`  ${(await rows("#threads"))[0].name.replace(/ \d+$/, "")}\n`));
  await assertNoMarkup();
});

check("a warning with a process's name in it", async () => {
  await open("losses.gmon");
  assert.match(await text("#warnings"), /<b>app \(pid 7\): 3 <i>things<\/i>/);
  assert.equal(await text("h1"), "</title><img src=x>");
  await assertNoMarkup();
});

check("source", async () => {
  await open("shop");
  await page.click("#inline");
  await click("#functions tr", "wrap");
  assert.ok((await rows("#source")).some(({ source }) => source === "\tuse_ms(40); /* </script><img src=x> & <!-- */"));
  await assertNoMarkup();
});

check("a C++ name is short, with the whole of it at hand", async () => {
  await open("odd");
  await click("#functions tr", "read");
  assert.equal(await text("#function h2"), "outer::inner::Parser<>::read");
  assert.equal(await text("#function summary"), "outer::inner::Parser<int>::read()");
});
