// The table of terms: filter, sort and pages. Only the rows on show are in the document.
const PAGE = 20;
const TEXT_COLUMNS = 3;
const COUNT_COLUMNS = 2;
const element = (id) => document.getElementById(id);
const { columns, rows } = JSON.parse(element("term-data").textContent);
const table = element("term-table");
let start = 0;

function format(value, column) {
  if (value === null) return "–";
  if (column < TEXT_COLUMNS) return value;
  if (column < TEXT_COLUMNS + COUNT_COLUMNS) return value.toLocaleString("en", { maximumFractionDigits: 1 });
  return value.toFixed(3);
}

function show(from) {
  start = from;
  const wanted = element("filter").value.trim().toLowerCase();
  const matches = rows.filter((row) => row.slice(0, TEXT_COLUMNS).join(" ").toLowerCase().includes(wanted));
  const page = matches.slice(start, start + PAGE);
  table.tBodies[0].replaceChildren();
  for (const row of page) {
    const line = table.tBodies[0].insertRow();
    row.forEach((value, column) => {
      const cell = line.insertCell();
      cell.textContent = format(value, column);
      cell.className = column >= TEXT_COLUMNS ? "number" : column === 1 ? "long" : "";
    });
  }
  element("shown").textContent = page.length
    ? `${start + 1}–${start + page.length} of ${matches.length.toLocaleString("en")}`
    : "No term matches";
  element("previous").disabled = start === 0;
  element("next").disabled = start + PAGE >= matches.length;
}

function sortBy(column, heading) {
  const before = heading.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : column >= TEXT_COLUMNS;
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const collator = new Intl.Collator("en");
  rows.sort(({ [column]: a }, { [column]: b }) => {
    if (a === null || b === null) return (a === null) - (b === null); // unscored terms go last
    const order = column < TEXT_COLUMNS ? collator.compare(a, b) : a - b;
    return descending ? -order : order;
  });
  show(0);
}

columns.forEach((name, column) => {
  const heading = table.tHead.rows[0].appendChild(document.createElement("th"));
  const button = heading.appendChild(document.createElement("button"));
  heading.className = column >= TEXT_COLUMNS ? "number" : "";
  button.textContent = name;
  button.onclick = () => sortBy(column, heading);
});
element("filter").oninput = () => show(0);
element("previous").onclick = () => show(start - PAGE);
element("next").onclick = () => show(start + PAGE);
show(0);
