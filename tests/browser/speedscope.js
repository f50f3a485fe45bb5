// speedscope.js FILE loads an export in speedscope, and prints the text of its table of functions.
import { launch } from "./launch.js";

async function print(browser, file) {
  const page = await browser.newPage();

  await page.goto(new URL("node_modules/speedscope/dist/release/index.html", import.meta.url).href);
  await (await page.waitForSelector("input[type=file]")).uploadFile(file);
  await page.waitForFunction(() => document.title !== "speedscope" && document.querySelector("canvas"));
  await page.keyboard.press("3");
  await page.waitForSelector("table");
  console.log(await page.evaluate(() => document.body.innerText.replace(/\s+/g, " ")));
}

launch("chromium").then((browser) => print(browser, process.argv[2]).finally(() => browser.close()));
