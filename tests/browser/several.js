// Several processes, ranks, and runs on each side of a comparison.
import assert from "node:assert/strict";
import {
  assertChangesEqual, assertFunctionsEqual, assertPreemptionsEqual, assertThreadsEqual, check, chooseThread, click, gmon, go, json, open, page,
  show, text,
} from "./reader.js";

const RUNS = ["was0", "was1", "was2", "vs", "now0", "now1", "now2"];

check("several processes", async () => {
  const { pid } = json("threads", "pair").threads.find(({ name }) => name === "packer");

  await open("pair");
  await assertFunctionsEqual("pair");
  await assertThreadsEqual("pair");
  await chooseThread(`app ${pid} (`);
  await assertFunctionsEqual("--process", String(pid), "pair");
  await go("from=0.05&to=0.2");
  await assertFunctionsEqual("--from=0.05", "--to=0.2", "pair");
  await open("--from=0.05", "pair");
  await click("button", "Threads");
  await assertPreemptionsEqual("--from=0.05", "pair");
});

check("ranks", async () => {
  await open("ranks");
  await assertFunctionsEqual("ranks");
  await chooseThread("rank 1:");
  await assertFunctionsEqual("--process", "110", "ranks");
  await click("button", "Threads");
  assert.match(await text("#thread h2"), /\(rank 1\)$/);
  await chooseThread("thread2 121 (rank 2)");
  assert.equal(await text("#thread h2"), "thread2 121 (rank 2)");
});

check("several runs a side", async () => {
  const output = gmon("diff", ...RUNS);

  await show(gmon("diff", "--html", ...RUNS));
  assert.ok((await text("#overview")).startsWith(/^CPU time went.*/m.exec(output)[0]));
  await assertChangesEqual(output);
});

check("a gate with many failures shows them", async () => {
  await show(gmon("diff", "--html", "--fail-over", "calls=50%", ...RUNS));
  assert.match(await page.$eval("#gate", ({ innerText }) => innerText), /^Failed:[^]*part15: calls went from 1,000 to 3,000/);
});
