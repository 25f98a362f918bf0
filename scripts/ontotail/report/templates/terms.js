// The table of terms: filter, sort and pages. Only the rows on show are in the document.
const PAGE = 20;
const { models, minCount, terms, metrics } = JSON.parse(element("term-data").textContent);
const table = element("term-table");
const rows = terms.map(([id, name, namespace, ...counts], place) => ({ id, name, namespace, counts, place }));
const figures = (row) => metrics[element("metric").value][row.place];
let order = null; // the column that is sorted by, and whether downwards

function show(start) {
  const wanted = element("filter").value.trim().toLowerCase();
  const matches = rows.filter((row) => `${row.id} ${row.name} ${row.namespace}`.toLowerCase().includes(wanted));
  if (order) {
    sortRows(matches, (row) => [row.name || row.id, ...row.counts, ...figures(row)][order[0]], order[1]);
    markSorted(table, ...order);
  }
  table.tBodies[0].replaceChildren();
  for (const row of pageOf(matches, start, PAGE, show)) {
    const line = table.tBodies[0].insertRow();
    const label = add(line, "th");
    add(label, "span", row.name);
    add(label, "small", `${row.id}, ${row.namespace.replaceAll("_", " ")}`);
    for (const number of row.counts) add(line, "td", number === null ? `<${minCount}` : count(number), "number");
    for (const figure of figures(row)) add(line, "td", figure?.toFixed(3) ?? "–", "number");
  }
}

["Term", "Training positives", "Test positives", ...models].forEach((name, column) => {
  addHeading(table, name, column > 0, (descending) => {
    order = [column, descending];
    show(0);
  });
});
element("filter").oninput = element("metric").oninput = () => show(0);
show(0);
