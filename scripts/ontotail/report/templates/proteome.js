// A proteome's calls: a summary of each namespace, and a search. Text is only ever set as text.
const PAGE = 25;
const COMMONEST = 8;
const NO_CALL = "no call";
const element = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const percent = (share) => `${Math.round(100 * share)}%`;
const terms = JSON.parse(element("terms").textContent).map(([id, name, namespace]) => ({ id, name, namespace }));
const nothing = { id: "", name: "", namespace: NO_CALL };
const rows = [];
let proteins = 0;
let uncalled = 0;
let matches = rows;
let start = 0;

for (const script of document.querySelectorAll("script.block")) {
  const block = JSON.parse(script.textContent);
  let next = 0;
  block.proteins.forEach((protein, place) => {
    if (block.protein[next] !== place) {
      rows.push({ protein, term: nothing, score: 0, donor: "" });
      uncalled++;
    }
    for (; block.protein[next] === place; next++) {
      const [score, donor, identity, coverage] = ["score", "donor", "identity", "coverage"].map((key) => block[key][next]);
      rows.push({ protein, term: terms[block.term[next]], score, donor, identity, coverage });
    }
  });
  proteins += block.proteins.length;
}

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function summarise(namespace) {
  const calls = rows.filter((row) => row.term.namespace === namespace);
  const carriers = new Map();
  for (const { term } of calls) carriers.set(term, (carriers.get(term) ?? 0) + 1);
  const section = add(element("namespaces"), "section");
  add(section, "h2", namespace.replaceAll("_", " "));
  const called = new Set(calls.map((row) => row.protein)).size;
  const supported = calls.filter((row) => row.donor).length / calls.length;
  add(section, "p", `${count(called)} proteins (${percent(called / proteins)}) have ${count(calls.length)} calls ` +
    `to ${count(carriers.size)} terms; ${percent(supported)} of the calls have a donor. The commonest:`);
  const commonest = [...carriers].sort((a, b) => b[1] - a[1]).slice(0, COMMONEST);
  for (const [term, number] of commonest) {
    const bar = add(section, "button", "", "bar");
    add(bar, "span", term.name || term.id);
    add(bar, "span", count(number));
    bar.style.setProperty("--share", percent(number / commonest[0][1]));
    bar.onclick = () => {
      element("filter").value = term.id;
      element("kind").value = "";
      search();
      element("filter").scrollIntoView();
    };
  }
}

function search() {
  const wanted = element("filter").value.trim().toLowerCase();
  const [kind, least] = [element("kind").value, Number(element("least").value)];
  const has = (text) => text.toLowerCase().includes(wanted);
  const named = new Set(terms.filter((term) => has(term.id) || has(term.name)));
  matches = rows.filter((row) => (!kind || row.term.namespace === kind) && row.score >= least &&
    (named.has(row.term) || has(row.protein) || has(row.donor)));
  // A protein that is asked for by its id comes before those that it is a donor to.
  const exact = (row) => row.protein.toLowerCase() === wanted;
  if (wanted) matches.sort((a, b) => exact(b) - exact(a));
  show(0);
}

function show(from) {
  start = from;
  const body = element("calls").tBodies[0];
  const page = matches.slice(start, start + PAGE);
  body.replaceChildren();
  for (const { protein, term, score, donor, identity, coverage } of page) {
    const line = body.insertRow();
    add(line, "td", protein);
    add(line, "td", term.id);
    add(line, "td", term.name, "long");
    add(line, "td", term.namespace.replaceAll("_", " "));
    add(line, "td", term.id && score.toFixed(3), "number");
    add(line, "td", donor);
    for (const share of [identity, coverage]) add(line, "td", donor && percent(share), "number");
  }
  element("shown").textContent = page.length
    ? `${count(start + 1)}–${count(start + page.length)} of ${count(matches.length)}`
    : "Nothing matches";
  element("previous").disabled = start === 0;
  element("next").disabled = start + PAGE >= matches.length;
}

const namespaces = [...new Set(terms.map((term) => term.namespace))].sort();
namespaces.forEach(summarise);
for (const name of [...namespaces, NO_CALL]) add(element("kind"), "option", name.replaceAll("_", " ")).value = name;
element("summary").textContent =
  `${count(proteins)} proteins have ${count(rows.length - uncalled)} calls; ${count(uncalled)} have none.`;
for (const id of ["filter", "kind", "least"]) element(id).oninput = search;
element("previous").onclick = () => show(start - PAGE);
element("next").onclick = () => show(start + PAGE);
show(0);
