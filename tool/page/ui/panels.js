// A list beside the details of one of its rows, and the parts that details are made of.
import { element } from "tool/page/ui/dom.js";
import { tagsOf } from "tool/page/ui/names.js";

/**
 * @param {HTMLElement} list
 * @param {HTMLElement} detail
 */
export const listAndDetail = (list, detail) =>
  element("div", { class: "panel" }, element("div", { class: "list" }, list), element("div", { class: "detail" }, detail));

/**
 * In a narrow window the details are under the list, where a change to them would go unseen.
 * @param {HTMLElement} panel
 */
export function revealDetail(panel) {
  const [list, detail] = [...panel.children].map((part) => part.getBoundingClientRect());
  const hidden = detail.top - 0.6 * window.innerHeight;

  if (detail.top >= list.bottom && hidden > 0) window.scrollBy(0, hidden);
}

/** @param {[label: string, value: string][]} pairs those without a value are left out */
export const facts = (pairs) =>
  element("dl", { class: "facts" }, ...pairs.map(([label, value]) =>
    value && element("div", {}, element("dt", {}, label), element("dd", {}, value))));

/** @param {import("tool/page/ui/names.js").Name} fn */
export function functionHeading(fn) {
  const place = fn.file && (fn.line ? `${fn.file}:${fn.line}` : fn.file);

  return element("div", { class: "heading" },
    element("h2", {}, fn.name, ...tagsOf(fn).map((tag) => element("span", { class: "tag" }, tag))),
    fn.full && element("details", {}, element("summary", {}, element("code", {}, fn.full))),
    place && element("p", { class: "note" }, place));
}
