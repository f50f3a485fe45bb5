// Runs every test in one browser, which $BROWSER names, in a folder with the profiles of
// scenarios/tool_page.sh.
import "./figures.js";
import "./navigation.js";
import "./search.js";
import "./timeline.js";
import "./latency.js";
import "./waits.js";
import "./text.js";
import "./comparison.js";
import "./several.js";
import { test } from "node:test";
import { close } from "./reader.js";

test("the browser closes", close);
