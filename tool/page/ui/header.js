// What both kinds of page have around their views: the title, the warnings, the theme and the keys.
import { element, fill, onKey } from "tool/page/ui/dom.js";
import { counted } from "tool/page/ui/format.js";

/** @typedef {import("tool/page/ui/store.js").Store<any>} Store with a theme */

// More of them start folded, so that the profile stays on the first screen.
const MOST_OPEN_WARNINGS = 3;

/** @type {[string, string][]} */
const KEYS = [
  ["Anywhere", "Tab moves between the parts, / searches, and ? shows this. Back undoes a step."],
  ["Flame graph", "A click or Enter zooms to a frame and shows its function. Arrows move, and Escape zooms out."],
  ["Tables", "A click or Enter shows a row, and a heading sorts. Up and Down move."],
  ["Search", "Takes a part of a name, with * for anything, or the start of a library's name. Template arguments may be left out. " +
    "In the flame graph, a purple marker leads to each hit that is narrow or out of sight."],
];

/** The page's data, which tool/page/document.c wrote. */
export function readData() {
  const script = /** @type {HTMLElement} */ (document.getElementById("data"));
  const data = JSON.parse(script.textContent || "");

  script.remove();
  return data;
}

/**
 * The theme is the system's until this button is pressed.
 * @param {Store} store
 */
function themeButton(store) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (store.state.theme ? store.state.theme === "dark" : system.matches);
  const button = element("button", { id: "theme", click: () => store.go({ theme: isDark() ? "light" : "dark" }) });
  const apply = () => {
    document.documentElement.className = isDark() ? "dark" : "light";
    fill(button, isDark() ? "Light" : "Dark");
    window.dispatchEvent(new Event("themechange"));
  };

  system.addEventListener("change", apply);
  store.watch(["theme"], apply);
  return button;
}

/** @param {[string, string][]} more */
function helpButton(more) {
  const dialog = element("dialog", { "aria-label": "Help" },
    element("dl", {}, ...[...KEYS, ...more].flatMap(([part, text]) => [element("dt", {}, part), element("dd", {}, text)])),
    element("form", { method: "dialog" }, element("button", {}, "Close")));
  const show = () => dialog.open || dialog.showModal();

  document.addEventListener("keydown", (event) => event.target instanceof HTMLInputElement || onKey(event, { "?": show }));
  return element("span", {}, element("button", { click: show }, "Help"), dialog);
}

/** @param {string[]} warnings */
function warningList(warnings) {
  return element("details", { id: "warnings", class: "notice", open: warnings.length <= MOST_OPEN_WARNINGS },
    element("summary", {}, counted(warnings.length, "warning")),
    element("ul", {}, ...warnings.map((message) => element("li", {}, message))));
}

/**
 * @param {Store} store
 * @param {object} page
 * @param {string} page.title
 * @param {string[]} page.selection the options that left a part of the profile out
 * @param {string[]} page.warnings
 * @param {[string, string][]} page.help
 * @param {import("tool/page/ui/dom.js").Child[]} lines
 */
export function header(store, { title, selection, warnings, help }, ...lines) {
  document.title = `${title} – gmon`;
  return element("header", {},
    element("div", { class: "title" }, element("h1", { title }, title), themeButton(store), helpButton(help)),
    ...lines,
    selection.length > 0 && element("p", { id: "selection", class: "notice" },
      "This page has only a part of the profile: it was made with ", element("code", {}, selection.join(" ")), "."),
    warnings.length > 0 && warningList(warnings));
}
