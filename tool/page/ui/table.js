// A table that can be sorted and walked with the arrow keys.  Rows are made as they scroll near.
import { element, fill, onKey } from "tool/page/ui/dom.js";

const ROWS_AT_ONCE = 40;
const NEAR_PIXELS = 200;

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} key
 * @property {string} title
 * @property {string} [hint]
 * @property {string} [kind] classes: "label" takes the spare room; "minor" and "extra" go when there is none
 * @property {(row: Row) => import("tool/page/ui/dom.js").Child} cell
 * @property {() => boolean} [isShown] with the rows that are about to be shown
 * @property {(row: Row) => number} [bar] how much of the cell to shade, from 0 to 1
 * @property {(row: Row) => number | string} [order] numbers sort downwards, and texts upwards
 */

/**
 * @template Row
 * @typedef {object} Options
 * @property {string} id
 * @property {string} label
 * @property {Column<Row>[]} columns
 * @property {(row: Row) => number} idOf
 * @property {(row: Row) => void} [pick]
 * @property {[store: import("tool/page/ui/store.js").Store<any>, key: string]} [sort] the member that has a column's key,
 *   after a minus for the reverse
 */

const collator = new Intl.Collator("en", { numeric: true });

/**
 * A figure with its interval in a lighter type.
 * @param {string} text
 */
export function figure(text) {
  const parts = /^(.*?)( ±[\d.]+)(.*)$/.exec(text);

  if (!parts) return element("span", { class: text.startsWith("<") && "faint" }, text);
  return element("span", {}, parts[1], element("small", {}, parts[2]), parts[3]);
}

/** @template Row */
export class Table {
  /** @param {Options<Row>} options */
  constructor(options) {
    this.options = options;
    /** @type {Row[]} */
    this.given = [];
    /** @type {Row[]} */
    this.rows = [];
    this.sort = "";
    this.marked = -1;
    this.headings = options.columns.map((column) => this.makeHeading(column));
    this.body = element("tbody", { keydown: (event) => this.press(event) });
    this.empty = element("p", { class: "note" });
    this.element = element("div", { id: options.id, class: "table", scroll: () => this.extendIfNear() },
      element("table", { "aria-label": options.label }, element("thead", {}, element("tr", {}, ...this.headings)), this.body),
      this.empty);
    if (!options.sort) return;

    const [store, key] = options.sort;

    store.watch([key], (state) => {
      this.sort = state[key];
      this.show(this.given, this.empty.textContent || "");
    });
  }

  /**
   * @param {Row[]} rows in the order that ties keep
   * @param {string} whenEmpty
   */
  show(rows, whenEmpty) {
    const { sort, options: { columns, idOf } } = this;
    const isReversed = sort.startsWith("-");
    const column = columns.find(({ key }) => key === sort.replace("-", ""));
    const order = column && column.order;
    const keyed = rows.map((row) => ({ row, by: order ? order(row) : 0 }));
    const isText = keyed.length > 0 && typeof keyed[0].by === "string";
    const hadFocus = this.body.contains(document.activeElement);

    if (order) {
      keyed.sort((a, b) =>
        (isReversed ? -1 : 1) * (isText ? collator.compare(String(a.by), String(b.by)) : Number(b.by) - Number(a.by)));
    }

    // A place in the list means nothing once the list has changed.
    const isSame = keyed.length === this.rows.length && keyed.every(({ row }, i) => idOf(row) === idOf(this.rows[i]));
    const [made, top] = isSame ? [this.body.rows.length, this.element.scrollTop] : [0, 0];

    this.given = rows;
    this.rows = keyed.map(({ row }) => row);
    this.headings.forEach((heading, i) => {
      const { isShown } = columns[i];

      heading.hidden = rows.length > 0 && isShown ? !isShown() : Boolean(isShown);
      if (columns[i] === column) heading.setAttribute("aria-sort", isText === isReversed ? "descending" : "ascending");
      else heading.removeAttribute("aria-sort");
    });
    fill(this.body);
    fill(this.empty, whenEmpty);
    this.empty.hidden = rows.length > 0;
    this.extend(Math.max(made, ROWS_AT_ONCE));
    this.element.scrollTop = top;
    if (hadFocus) this.focus();
  }

  /** @param {number} id of the row to show as chosen, or -1 */
  mark(id) {
    const rows = [...this.body.rows];
    const index = rows.findIndex((_, i) => this.options.idOf(this.rows[i]) === id);

    this.marked = id;
    rows.forEach((row, i) => {
      row.setAttribute("aria-current", String(i === index));
      if (this.options.pick) row.tabIndex = i === Math.max(index, 0) ? 0 : -1;
    });
  }

  /** @returns {boolean} whether there is a row to take the focus */
  focus() {
    const row = [...this.body.rows].find(({ tabIndex }) => tabIndex === 0);

    if (row) row.focus({ preventScroll: true });
    return Boolean(row);
  }

  /**
   * @private
   * @param {Column<Row>} column
   */
  makeHeading({ key, title, hint, kind, order }) {
    const { sort } = this.options;

    return element("th", { scope: "col", class: kind, title: hint, "data-key": key },
      order && sort ? element("button", { click: () => sort[0].go({ [sort[1]]: this.sort === key ? `-${key}` : key }) }, title) : title);
  }

  /**
   * @private
   * @param {Row} row
   */
  makeRow(row) {
    const { columns, pick } = this.options;

    return element("tr", pick ? { class: "pickable", click: () => pick(row) } : {},
      ...columns.map(({ kind, cell, bar }, i) => (this.headings[i].hidden ? element("td", { hidden: true })
        : element("td", { class: kind, style: bar && `--bar: ${(100 * bar(row) || 0).toFixed(1)}%` }, cell(row)))));
  }

  /** @private */
  extend(count = ROWS_AT_ONCE) {
    const made = this.body.rows.length;

    this.body.append(...this.rows.slice(made, made + count).map((row) => this.makeRow(row)));
    this.mark(this.marked);
  }

  /** @private */
  extendIfNear() {
    const { scrollTop, clientHeight, scrollHeight } = this.element;

    if (this.body.rows.length < this.rows.length && scrollTop + clientHeight > scrollHeight - NEAR_PIXELS) this.extend();
  }

  /**
   * @private
   * @param {KeyboardEvent} event
   */
  press(event) {
    const rows = this.body.rows;
    const at = [...rows].findIndex((row) => row.contains(document.activeElement));
    const moveTo = (/** @type {number} */ index) => () => {
      if (index >= rows.length) this.extend();
      rows[Math.max(0, Math.min(index, rows.length - 1))].focus();
    };
    const toggle = () => (rows[at].querySelector("input") || rows[at]).click();

    onKey(event, {
      ArrowDown: moveTo(at + 1),
      ArrowUp: moveTo(at - 1),
      PageDown: moveTo(at + 10),
      PageUp: moveTo(at - 10),
      Home: moveTo(0),
      Enter: () => rows[at].click(),
      " ": toggle,
    });
  }
}
