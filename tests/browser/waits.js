// Waits for other threads, and the number of threads that ran.
import assert from "node:assert/strict";
import { check, chooseThread, click, gmon, go, json, line, open, page, placeOf, rows, text, textsOf, tipAt } from "./reader.js";

/** Each object's row, waiters and holders are among the lines that gmon waits prints of it. */
async function assertWaitsEqual(...words) {
  const blocks = gmon("waits", "--all", ...words).trim().split("\n\n").filter((block) => /^ {2}waited in/m.test(block));
  const objects = await rows("#objects");

  assert.ok(objects.length > 0);
  assert.deepEqual(objects.map(({ name }) => name), blocks.map((block) => block.split("\n")[0]));
  for (const [i, { seconds, count, share, threads }] of objects.entries()) {
    const [, sums, ...entries] = blocks[i].split("\n");

    await page.$$eval("#objects tbody tr", (all, at) => all[at].click(), i);
    assert.match(sums, new RegExp(`^ +${seconds} s in ${line(count)} waits? of .*: ${share} of the time of ${threads} thread`));
    assert.deepEqual(
      [...await rows("#waiters"), ...await rows("#holders")].map((row) => line(row.seconds, "s", row.share, row.name)).sort(),
      entries.map((entry) => entry.replace(/^\D*/, "").replace(/ +/g, " ")).sort());
  }
}

check("waiters beside holders, with a chain", async () => {
  await open("chain");
  await click("button", "Waits");
  await assertWaitsEqual("chain");
  await click("#objects tr", "outer");
  assert.match(await text("#holders"), /^held by.*middleman.*of which it waited for inner, kept by root_cause/);
  await click("#holders tbody tr", "middleman");
  assert.equal(await text("#function h2"), "middleman");
});

check("waits follow the filters", async () => {
  const { seconds } = json("report", "--elapsed", "turns").elapsed;
  const [from, to] = [0.3, 0.8].map((share) => (share * seconds).toFixed(3));

  await open("turns");
  await go(`tab=waits&from=${from}&to=${to}`);
  await assertWaitsEqual("--from", from, "--to", to, "turns");
  await open("--from", from, "turns");
  await go(`tab=waits&to=${to}`);
  await assertWaitsEqual("--from", from, "--to", to, "turns");

  const [{ pid }] = json("threads", "turns").threads;

  await open("turns");
  await click("button", "Waits");
  await chooseThread(`app ${pid}`);
  await assertWaitsEqual("--thread", String(pid), "turns");
});

check("a deadlock is said at the top", async () => {
  const { deadlocks } = json("waits", "deadlock");

  await open("deadlock");
  assert.equal(deadlocks.length, 1);
  assert.equal(await text("header .worse"), deadlocks[0]);
  await click("button", "Waits");
  await assertWaitsEqual("deadlock");
});

check("the number of running threads, and the serial part", async () => {
  await open("slow.gmon");
  assert.match(await tipAt(...await placeOf(-1, 3 / 8)), /Threads running: 1.0; waiting for a CPU: 1.0/);
  assert.match(await tipAt(...await placeOf(-1, 7 / 8)), /Threads running: 0.0; waiting for a CPU: 0.0/);
  assert.ok((await textsOf("timeline")).includes("2"));
  await open("crowd");
  assert.ok(gmon("report", "--elapsed", "crowd").replace(/\s+/g, " ").includes(await text("#scaling")));
  assert.match(await text("#scaling"), /% serial/);
});

check("a thread that spins does not count as running", async () => {
  await open("spins/a.gmon");
  assert.match(await tipAt(...await placeOf(-1, 1 / 4)), /Threads running: 1.0/);
  assert.match(await tipAt(...await placeOf(-1, 3 / 4)), /Threads running: 2.0/);
});
