// A short check that both kinds of page open and have the right figures.  all.js has the rest.
import { test } from "node:test";
import { assertChangesEqual, assertFunctionsEqual, assertThreadsEqual, check, close, gmon, open, show } from "./reader.js";

check("a profile", async () => {
  await open("shop");
  await assertFunctionsEqual("shop");
  await assertThreadsEqual("shop");
});

check("a comparison", async () => {
  await show(gmon("diff", "--html", "shop", "busier"));
  await assertChangesEqual(gmon("diff", "shop", "busier"));
});

test("the browser closes", close);
