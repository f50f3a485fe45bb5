// The page of gmon diff --html.
import assert from "node:assert/strict";
import { assertChangesEqual, check, click, gmon, page, rows, show, text } from "./reader.js";

check("a comparison has the rows of gmon diff", async () => {
  const output = gmon("diff", "shop", "busier");

  await show(gmon("diff", "--html", "shop", "busier"));
  assert.ok((await text("#overview")).startsWith(/^CPU time went.*/m.exec(output)[0]));
  await assertChangesEqual(output);
  await page.click("#all");
  await assertChangesEqual(gmon("diff", "--all", "shop", "busier"));
  await click("#functions tr", "weigh");
  assert.deepEqual((await rows("#callers")).map((row) => [row.name, row.calls_before, row.calls_after]).sort(),
    [["pack", "3", "7"], ["weigh", "9", "21"]]);
});

check("a comparison says which limits were passed", async () => {
  await show(gmon("diff", "--html", "--fail-over", "calls=50%", "shop", "busier"));
  assert.match(await text("#gate"), /^Failed.*pack: calls went from 3 to 7 \(\+133%\), over the limit of 50%/);
});

check("an undecided gate does not look like one that passed", async () => {
  const words = ["--fail-over", "time=10%", "was0", "unsure"];

  await show(gmon("diff", "--html", ...words));
  assert.equal(await text("#gate"), /^Undecided:[^]*/m.exec(gmon("diff", ...words))[0].trim().replace(/\s+/g, " "));
  assert.match(await text("#overview"), /undecided/);
  assert.equal(await page.$(".better"), null);
});

check("a comparison says how much of a change is in page faults", async () => {
  await show(gmon("diff", "--html", "calm", "faulty"));
  await assertChangesEqual(gmon("diff", "calm", "faulty"));
  assert.match((await rows("#functions")).find(({ name }) => name === "left").faults, /^\+0\.6/);
});
