// Starting a real browser, for the tests and the benchmark.
import { execFileSync } from "node:child_process";
import puppeteer from "puppeteer-core";

const CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-component-update"];

/** @param {string} command chromium, firefox-esr or firefox, on the PATH */
export function launch(command) {
  const isFirefox = command.startsWith("firefox");

  return puppeteer.launch({
    browser: isFirefox ? "firefox" : "chrome",
    executablePath: execFileSync("sh", ["-c", 'command -v "$0"', command], { encoding: "utf8" }).trim(),
    // Chromium's sandbox does not start as root.
    args: isFirefox ? [] : [...CHROMIUM_FLAGS, ...(process.getuid() === 0 ? ["--no-sandbox"] : [])],
    defaultViewport: { width: 1400, height: 900 },
    timeout: 90000,
  });
}
