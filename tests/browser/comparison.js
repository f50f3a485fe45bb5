// The page of gmon diff --html.
import assert from "node:assert/strict";
import { check, click, gmon, line, page, rows, show, tableOf, text } from "./reader.js";

async function assertRowsEqual(output) {
  // The text leaves this out where it has no room.
  const hasSelf = output.includes("in self");

  assert.deepEqual(
    (await rows("#functions")).map((row) =>
      line(row.before, row.after, hasSelf && row.self, row.calls, row.from_calls, row.from_cost, row.verdict, row.name)),
    tableOf(output, /^ *total s was/m).filter((row) => !row.includes("--all")));
}

check("a comparison has the rows of gmon diff", async () => {
  const output = gmon("diff", "shop", "busier");

  await show(gmon("diff", "--html", "shop", "busier"));
  assert.ok((await text("#overview")).startsWith(/^CPU time went.*/m.exec(output)[0]));
  await assertRowsEqual(output);
  await page.click("#all");
  await assertRowsEqual(gmon("diff", "--all", "shop", "busier"));
  await click("#functions tr", "weigh");
  assert.deepEqual((await rows("#callers")).map((row) => [row.name, row.calls_before, row.calls_after]).sort(),
    [["pack", "3", "7"], ["weigh", "9", "21"]]);
});

check("a comparison says which limits were passed", async () => {
  await show(gmon("diff", "--html", "--fail-over", "calls=50%", "shop", "busier"));
  assert.match(await text("#gate"), /^Failed.*pack: calls went from 3 to 7 \(\+133%\), over the limit of 50%/);
});
