// Controls that show one member of a store's state, and change it.
import { element, onKey } from "tool/page/ui/dom.js";

/** @template {string} Key @typedef {import("tool/page/ui/store.js").Store<Key>} Store */

/**
 * Buttons of which one is pressed.
 * @template {string} Key
 * @param {Store<Key>} store
 * @param {Key} key
 * @param {string} label
 * @param {[value: string, text: string][]} options
 * @param {Partial<Record<Key, string>>} resets what no longer applies after a change
 */
export function choice(store, key, label, options, resets = {}) {
  const buttons = options.map(([value, text]) =>
    element("button", { click: () => store.state[key] !== value && store.go({ ...resets, [key]: value }) }, text));

  store.watch([key], (state) =>
    buttons.forEach((button, i) => button.setAttribute("aria-pressed", String(options[i][0] === state[key]))));
  return element("span", { class: "choice", role: "group", "aria-label": label }, ...buttons);
}

/**
 * The member is "1" or "0".
 * @template {string} Key
 * @param {Store<Key>} store
 * @param {Key} key
 * @param {string} label
 * @param {Partial<Record<Key, string>>} resets
 */
export function checkbox(store, key, label, resets = {}) {
  const box = element("input", { type: "checkbox", id: key });

  box.addEventListener("change", () => store.go({ ...resets, [key]: box.checked ? "1" : "0" }));
  store.watch([key], (state) => (box.checked = state[key] === "1"));
  return element("label", {}, box, label);
}

/**
 * Whether AFTER is BEFORE with something put in at one place.
 * @param {string} before
 * @param {string} after
 */
function hasGrown(before, after) {
  let same = 0;

  while (same < before.length && before[same] === after[same]) same++;
  return after.length > before.length && after.endsWith(before.slice(same));
}

/**
 * The key / leads here from anywhere.
 * @template {string} Key
 * @param {Store<Key | "search">} store
 */
export function searchBox(store) {
  const box = element("input", {
    type: "search",
    id: "search",
    placeholder: "Search ( / )",
    "aria-label": "Search functions",
    autocomplete: "off",
    spellcheck: "false",
  });
  let wasDeleting = false;
  // One search is one step of the history.  It ends when any of it is deleted or replaced.
  const search = (/** @type {string} */ text, isDeleting = false) => {
    if (!store.state.search || !(isDeleting ? wasDeleting : hasGrown(store.state.search, text))) store.endGesture();
    wasDeleting = isDeleting;
    // A page that got shorter would scroll.
    document.body.style.minHeight = `${Math.floor(window.scrollY + document.documentElement.clientHeight)}px`;
    store.go(/** @type {Partial<Record<Key | "search", string>>} */ ({ search: text }), "typing");
  };

  box.addEventListener("input", (event) => search(box.value, /^delete/.test(/** @type {InputEvent} */ (event).inputType)));
  box.addEventListener("blur", () => store.endGesture());
  box.addEventListener("keydown", (event) => onKey(event, { Escape: () => search(""), Enter: () => store.endGesture() }));
  document.addEventListener("keydown", (event) => event.target !== box && onKey(event, { "/": () => box.focus() }));
  store.watch(["search"], (state) => box.value !== state.search && (box.value = state.search));
  return box;
}
