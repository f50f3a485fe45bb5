// The page's figures are the command line's.
import assert from "node:assert/strict";
import {
  assertFunctionsEqual, assertPreemptionsEqual, assertThreadsEqual, check, chooseThread, click, gmon, go, json, line, open, page, rows, text,
  warningsOf,
} from "./reader.js";

check("functions and threads", async () => {
  await open("shop");
  await assertFunctionsEqual("shop");
  assert.equal((await rows("#functions"))[0].name, "work");
  await assertThreadsEqual("shop");
  await chooseThread("packer");
  await assertFunctionsEqual("--thread", "packer", "shop");
});

check("inlined code, by the switch", async () => {
  await open("shop");
  await click("#functions tr", "pack");
  assert.ok((await text("#function")).includes(`inlined code${/^pack is mostly inlined code \((\d+%)/m.exec(gmon("report", "shop"))[1]} of self`));
  await page.click("#inline");
  await assertFunctionsEqual("--inline", "shop");
  assert.ok((await rows("#functions")).some(({ name }) => name === "wrap"));
});

check("the wall clock, without idle threads and with them", async () => {
  await open("wall");
  // A sample may hit the porter as it starts, and it is then not idle.
  assert.equal(await text("#thread-menu :checked"), /Left out: 1 idle/.test(gmon("report", "--all", "wall")) ? "All but 1 idle thread" : "All threads");
  await assertFunctionsEqual("wall");
  await chooseThread("All threads, idle");
  await assertFunctionsEqual("--idle", "wall");
});

check("a gmon.out", async () => {
  await open("app", "gmon.out");
  await assertFunctionsEqual("app", "gmon.out");
  await click("#functions tr", "leaf");
  assert.deepEqual((await rows("#callers")).map(({ name, calls }) => [name, calls]), [["stock", "2,000"], ["day", "33"], ["pack", "14"]]);
});

check("a count that may be short is marked, and gives no cost per call", async () => {
  await open("inexact.gmon");
  await assertFunctionsEqual("inexact.gmon");
  assert.deepEqual((await rows("#callers")).map((row) => [row.name, row.calls, row.total_per_call]), [["main", "≥1,000", ""]]);
  assert.match(await text("#overview"), /exact for 4 of the 5 functions in program, a lower bound for 1/);
});

async function assertNeighboursEqual(name, profile) {
  const graph = gmon("report", "--all", "--function", name, profile).split("\n").map((row) => row.trim().replace(/ +/g, " "));

  await go(`fn=${name}`);
  for (const [id, words] of [["callers", "called by"], ["callees", "calls"]]) {
    assert.deepEqual(
      (await rows(`#${id}`)).map((row) => line(row.total, row.total_share, row.kernel, row.faults, row.calls, row.self_per_call, row.total_per_call, words, row.name)).sort(),
      graph.filter((row) => row.includes(` ${words} `) && /^[\d<≥]/.test(row)).map((row) => row.replace(/ \(.*\)$/, "")).sort());
  }
}

check("callers and callees", async () => {
  await open("shop");
  for (const name of ["pack", "weigh", "leaf"]) await assertNeighboursEqual(name, "shop");
  assert.deepEqual((await rows("#callers")).map(({ calls }) => calls).sort(), ["2,000", "21", "33"]);
});

check("a fork child's calls, and jumps behind a pointer", async () => {
  for (const [profile, name] of [["saves", "start_saving"], ["jumps", "middle"]]) {
    await open(profile);
    await assertFunctionsEqual(profile);
    await assertNeighboursEqual(name, profile);
  }
});

check("calls into a library are exact by caller", async () => {
  if (process.arch !== "x64") return;
  await open("counted");
  await assertFunctionsEqual("counted");
  await assertNeighboursEqual("pthread_setname_np", "counted");
  assert.equal((await rows("#functions")).find(({ name }) => name === "pthread_setname_np").calls, "≥3");
  assert.deepEqual((await rows("#callers")).map(({ name, calls }) => [name, calls]).sort(), [["packer", "2"], ["porter", "1"]]);
});

check("kernel time, page faults and peak memory", async () => {
  await open("faulty");
  await assertFunctionsEqual("faulty");
  assert.deepEqual((await rows("#functions")).slice(0, 2).map(({ kernel, faults }) => [kernel, faults]), [["0.64", "0.64"], ["0.20", ""]]);
  assert.match(await text("#function"), /in page faults0.64 ±\S+ s \(68% of total\)/);
  for (const sentence of [/^Kernel.*/m, /^Memory.*/m]) assert.ok((await text("#overview")).includes(sentence.exec(gmon("report", "--all", "faulty"))[0]));
  await click("button", "Page faults");
  assert.match(await text("#status"), /^0.64 /);
  await assertNeighboursEqual("main", "faulty");
  assert.deepEqual((await rows("#callees")).map(({ kernel }) => kernel), ["0.64", "0.20"]);
  await go("threads=1");
  await assertFunctionsEqual("--thread", "thread2", "faulty");
  await open("mixed");
  await assertFunctionsEqual("mixed");
  assert.equal((await rows("#functions"))[1].kernel, "?");
});

check("source lines", async () => {
  await open("shop");
  await click("#functions tr", "stock");

  const listing = gmon("annotate", "stock", "shop");
  const shown = await rows("#source");

  assert.deepEqual(shown.map((row) => [Number(row.line), row.source, Number(line(row["calls made"]))]),
    json("annotate", "stock", "shop").lines.map((row) => [row.line, row.text, row.calls]));
  assert.match(listing, new RegExp(`${shown.find(({ source }) => source.includes("work(80)"))["total s"]} +2 .*work\\(80\\)`));
});

/** The lines with figures that gmon annotate lists, and those of some groups of the page's. */
const annotated = (...words) => gmon("annotate", "--all", ...words).split("\n").filter((row) => /^ +\d\S* ±/.test(row))
  .map((row) => line(...row.replace(" > ", " ").trim().split(/\s+/))).sort();
const listed = async (groups) => (await page.$$eval(`#source ${groups} tr`, (all) => all.map(({ cells }) => [...cells].map(({ textContent }) => textContent).join(" "))))
  .filter((row) => /^ *\d\S* ±/.test(row)).map((row) => line(...row.trim().split(/\s+/))).sort();

check("source has annotate's waiting time, and the lines of inlined code", async () => {
  await open("wall");
  await go("fn=porter&threads=all");
  assert.match((await listed("tbody")).join("\n"), /(±\S+ [^±]*){2,3}pause/);
  assert.deepEqual(await listed("tbody:not(.inlined)"), annotated("porter", "wall"));
  await go("fn=pack&threads=all");
  assert.deepEqual(await listed("tbody:not(.inlined)"), annotated("pack", "wall"));

  // Whether there are columns for the kernel depends on the function that is listed.
  const brief = (row) => row.replace(/^((?:\S+ ±\S+ ){2})(?:\S+ ±\S+ )*/, "$1");
  const inlined = (await listed(".inlined")).map(brief);

  assert.match(await text("#source"), /shop.c: wrap, inlined here/);
  assert.ok(annotated("wrap", "wall").length > 0);
  for (const row of annotated("wrap", "wall").map(brief)) assert.ok(inlined.includes(row), `${row} is not among\n${inlined.join("\n")}`);
});

check("an exported range has the preemptions of gmon sched", async () => {
  // In the first, one wait ends at the range's start and another begins at its end.
  for (const words of [["--from=1", "--to=4.5", "marked.gmon"], ["--from=0.75", "marked.gmon"], ["--from=0.1", "shop"]]) {
    await open(...words);
    await click("button", "Threads");
    await assertPreemptionsEqual(...words);
  }
});

check("who had the CPU", async () => {
  const { threads } = json("sched", "--all", "shop");
  const packer = threads.find(({ name }) => name === "packer");

  await open("shop");
  await click("button", "Threads");
  await click("#threads .name span", "packer");
  if (packer.sampled) {
    assert.match(await text("#thread"), /Perf events were refused/);
    return;
  }

  const shown = await rows("#rivals");

  assert.deepEqual(shown.map(({ count }) => Number(line(count))).sort(), packer.preempted_by.map(({ count }) => count).sort());
  for (const rival of packer.preempted_by.filter(({ tid }) => tid)) {
    const [number, unit] = shown.find(({ name }) => name === `${rival.name} ${rival.tid}`).time.split(" ");

    assert.ok(Math.abs((number * { s: 1, ms: 1e-3, µs: 1e-6, ns: 1e-9 }[unit]) / rival.seconds - 1) < 0.006, `${number} ${unit}`);
  }
  assert.ok(packer.preempted_by.some(({ tid }) => tid));
});

check("the report's warnings and balance", async () => {
  await open("odd");
  assert.deepEqual(await page.$$eval("#warnings li", (items) => items.map(({ textContent }) => textContent)), warningsOf("report", "--all", "odd"));
  assert.ok((await text("#overview")).includes(/^CPU time .*/m.exec(gmon("report", "odd"))[0]));
});

check("a filtered export says so", async () => {
  await open("--thread", "packer", "shop");
  assert.match(await text("#selection"), /only a part of the profile.*--thread packer/);
  await assertFunctionsEqual("--thread", "packer", "shop");
});
