// Timed calls: their figures, and choosing a slow one.
import assert from "node:assert/strict";
import { check, click, colour, coloursOf, gmon, hash, line, open, page, placeOf, rows, tableOf, text, tipAt, travel } from "./reader.js";

check("percentiles, the histogram and the finding are gmon latency's", async () => {
  const output = gmon("latency", "timed.gmon");

  await open("timed.gmon");
  await click("button", "Latency");
  assert.deepEqual((await rows("#timings")).map(({ name, ...figures }) => line(...Object.values(figures), name)),
    tableOf(output, /^ *calls/m).map((row) => line(row)));
  assert.deepEqual((await rows("#histogram")).map(({ from, calls }) => line(from, calls)),
    tableOf(output, /^ *from/m).map((row) => line(row.replace(/ #+$/, ""))));
  assert.ok(output.replace(/\s+/g, " ").includes(await text("#timing .lead")));
  await click("#timings tr", "flush");
  assert.deepEqual((await rows("#slowest")).map(({ name }) => name), ["400 ms: more work"]);
  assert.equal(await page.$("b"), null);
});

check("a click on a slow call chooses its time and its thread", async () => {
  const output = gmon("latency", "timed.gmon");

  await open("timed.gmon");
  assert.ok((await coloursOf("timeline"))[await colour("slow")] > 1000);
  for (const [second, cause, choice] of [[2.5, "1.00 s: blocked", "from=2&to=3&threads=1"], [12.015, "30.0 ms: waiting for a CPU", "from=12&to=12.03&threads=0"]]) {
    assert.ok((await tipAt(...await placeOf(-1, second / 16))).startsWith(`<b>request\n${cause}`));
    await page.mouse.down();
    await page.mouse.up();
    assert.equal(await hash(), `#${choice}&tab=latency`);
    assert.ok((await text("#slowest [aria-current=true]")).startsWith(cause));
    for (const words of await page.$$eval("#slow-call > *", (all) => all.map(({ textContent }) => textContent))) assert.ok(output.includes(words), words);
  }
  await travel(-1);
  assert.match(await text("#slow-call"), /^1.00 s: blocked.*3 page faults/);
  await click("#slowest tr", "30.0 ms");
  assert.match(await hash(), /from=12&to=12.03/);
});
