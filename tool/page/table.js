// The table of functions.
/* global profile, byId, element, formatShare */
/* exported drawTable */

function makeRow(row, whole) {
  const line = document.createElement("tr");
  line.append(
    element("td", formatShare(row.self, whole), "number"),
    element("td", profile.hasStacks ? formatShare(row.total, whole) : "", "number"),
    element("td", row.calls ? row.calls.toLocaleString("en") : "", "number"),
    element("td", row.module),
    element("td", row.inlined ? `${row.name} [inlined]` : row.name));
  return line;
}

function drawTable(view) {
  const { key, ascending } = view.order;
  const rows = view.rows.filter((row) => !view.matches || view.matches[row.fn]);
  const compare = (a, b) => (a[key] > b[key]) - (a[key] < b[key]);
  const lines = document.createDocumentFragment();

  rows.sort((a, b) => (ascending ? compare(a, b) : compare(b, a)) || b.total - a.total);
  for (const row of rows.slice(0, view.rowsShown)) lines.append(makeRow(row, view.root.total));
  byId("rows").replaceChildren(lines);
  byId("more").hidden = rows.length <= view.rowsShown;
  for (const button of document.querySelectorAll("th button")) {
    const direction = ascending ? "ascending" : "descending";
    button.parentNode.setAttribute("aria-sort", button.dataset.key === key ? direction : "none");
  }
}
