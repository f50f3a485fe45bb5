// Making elements.  Text only ever enters the page as text nodes and attributes, never as markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => void)>} Attributes */

/**
 * @param {Child[]} children
 * @returns {(Node | string)[]}
 */
const present = (children) => children.flatMap((child) => (child ? [child] : []));

/**
 * A function among the attributes listens for the event of that name.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);

  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name, value);
    else if (value !== undefined && value !== false) made.setAttribute(name, value === true ? "" : String(value));
  }
  made.append(...present(children));
  return made;
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...present(children));
}

/** @param {Child[]} children */
export const note = (...children) => element("p", { class: "note" }, ...children);

/**
 * @param {string} colour as in CSS
 * @param {string} text
 */
export const swatch = (colour, text) =>
  element("span", { class: "swatch" }, element("i", { style: `background: ${colour}` }), text);

/**
 * Call the action for a key, and then keep the browser from acting on it too.
 * @param {KeyboardEvent} event
 * @param {Record<string, () => void>} actions
 */
export function onKey(event, actions) {
  if (event.ctrlKey || event.metaKey || event.altKey || !actions[event.key]) return;
  event.preventDefault();
  event.stopPropagation();
  actions[event.key]();
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
