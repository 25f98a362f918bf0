// What the pages' scripts share. Text is only ever set as text, never as markup.
const element = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en", { maximumFractionDigits: 1 });
const collator = new Intl.Collator("en", { numeric: true });

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

// Sorts in place by each row's key. Rows with none go last, whichever the direction.
function sortRows(rows, key, descending) {
  const keyed = rows.map((row) => [key(row), row]);
  const texts = [...new Set(keyed.map(([value]) => value).filter((value) => typeof value === "string"))];
  const rank = new Map(texts.sort(collator.compare).map((text, place) => [text, place]));
  for (const pair of keyed) {
    const value = pair[0] === "" ? null : rank.get(pair[0]) ?? pair[0];
    pair[0] = value === null ? Number.MAX_VALUE : descending ? -value : value;
  }
  keyed.sort((a, b) => a[0] - b[0]).forEach(([, row], place) => { rows[place] = row; });
}

// A heading that sorts its table. Numbers start with the highest, and text with the first.
function addHeading(table, name, isNumber, onSort) {
  const heading = add(table.tHead.rows[0], "th", "", isNumber ? "number" : "");
  add(heading, "button", name).onclick = () => {
    const before = heading.getAttribute("aria-sort");
    onSort(before ? before === "ascending" : isNumber);
  };
}

function markSorted(table, column, descending) {
  for (const cell of table.tHead.rows[0].cells) cell.removeAttribute("aria-sort");
  table.tHead.rows[0].cells[column]?.setAttribute("aria-sort", descending ? "descending" : "ascending");
}

// Sets the Previous and Next buttons and the line between them, and returns the rows on show.
function pageOf(rows, start, size, onTurn) {
  const page = rows.slice(start, start + size);
  element("shown").textContent = page.length
    ? `${count(start + 1)}–${count(start + page.length)} of ${count(rows.length)}`
    : "Nothing matches";
  Object.assign(element("previous"), { disabled: start === 0, onclick: () => onTurn(start - size) });
  Object.assign(element("next"), { disabled: start + size >= rows.length, onclick: () => onTurn(start + size) });
  return page;
}
