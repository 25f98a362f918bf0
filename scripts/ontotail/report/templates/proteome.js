// A proteome's calls: a summary by slim term, and a search whose state is kept in the address.
const PAGE = 25;
const COMMONEST = 10;
const NO_CALL = "no call";
const FIELDS = ["filter", "kind", "least"];
const percent = (share) => `${Math.round(100 * share)}%`;
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const named = ([id, gene, name]) => ({ id, gene, name, text: `${id} ${gene} ${name}`.toLowerCase() });

const [termData, donorData, links] = JSON.parse(element("shared").textContent);
const donors = donorData.map(named);
const terms = new Map(Object.entries(termData).map(([place, [id, name, namespace, bits, slim, parents]]) =>
  [Number(place), { id, name, namespace, bits, slim, parents, text: `${id} ${name}`.toLowerCase() }]));
const noTerm = { id: "", name: "", namespace: NO_CALL, bits: null, above: new Set() };
const noDonor = named(["", "", ""]);
const proteins = [];
const rows = [];
let matches = rows;

// The term and all its ancestors.
function above(term) {
  return (term.above ??= new Set([term, ...term.parents.flatMap((place) => [...above(terms.get(place))])]));
}

for (const script of document.querySelectorAll("script.block")) {
  const block = JSON.parse(script.textContent);
  let next = 0;
  const number = (name) => (block[name][next] >= 0 ? block[name][next] : null);
  block.proteins.map(named).forEach((protein, place) => {
    proteins.push(protein);
    if (block.protein[next] !== place) {
      rows.push({ protein, term: noTerm, donor: noDonor, score: null, precision: null, identity: null, coverage: null });
    }
    for (; block.protein[next] === place; next++) {
      rows.push({
        protein, term: terms.get(block.term[next]), donor: donors[block.donor[next]],
        score: number("score"), precision: number("precision"), identity: number("identity"),
        coverage: number("coverage"), evalue: number("evalue"), status: block.known[next] ? "known" : "new",
      });
    }
  });
}

// A slim term counts each protein that has a call at or below it, once.
function summarise(namespace) {
  const calls = rows.filter((row) => row.term.namespace === namespace);
  const slim = new Map();
  for (const { protein, term } of calls) {
    for (const group of (term.groups ??= [...above(term)].filter((other) => other.slim))) {
      if (!slim.has(group)) slim.set(group, { number: 0 });
      const tally = slim.get(group);
      if (tally.last !== protein) Object.assign(tally, { last: protein, number: tally.number + 1 });
    }
  }
  const section = add(element("namespaces"), "section");
  add(section, "h2", namespace.replaceAll("_", " "));
  const called = new Set(calls.map((row) => row.protein)).size;
  const supported = calls.filter((row) => row.donor.id).length / calls.length;
  add(section, "p", `${plural(called, "protein")} (${percent(called / proteins.length)}) with ` +
    `${plural(calls.length, "call")}, of which ${percent(supported)} have a donor. Proteins by slim term:`);
  const commonest = [...slim].sort((a, b) => b[1].number - a[1].number);
  let parent = section;
  commonest.forEach(([term, { number }], rank) => {
    if (rank === COMMONEST) add((parent = add(section, "details")), "summary", `${commonest.length - rank} more`);
    const bar = add(parent, "button", "", "bar");
    add(bar, "span", term.name || term.id);
    add(bar, "span", count(number));
    bar.style.setProperty("--share", percent(number / commonest[0][1].number));
    bar.onclick = () => {
      history.pushState(null, "", `#${new URLSearchParams({ filter: term.id })}`);
      search();
      element("search").scrollIntoView();
    };
  });
}

// What a search asks for: one exact id, gene or name, or a list of them; or else any that holds the text.
function wanted(text) {
  const exactly = (things, words) => things.filter((thing) =>
    [thing.id, thing.gene, thing.name].some((name) => name && words.has(name.toLowerCase())));
  const everyTerm = [...terms.values()];
  for (const parts of [[text], text.split(/\s*[,;]\s*/), text.split(/[\s,;]+/)]) {
    const words = new Set(parts.filter(Boolean));
    const found = { terms: exactly(everyTerm, words), proteins: exactly(proteins, words), donors: [] };
    if (!found.terms.length && !found.proteins.length) found.donors = exactly(donors, words);
    const all = Object.values(found).flat();
    // A phrase, such as "nucleus organization", is no list just because one word is a term's name.
    const isList = all.some((thing) => words.has(thing.id.toLowerCase())) || 2 * all.length > words.size;
    if (isList) return found;
  }
  const holding = (things) => things.filter((thing) => thing.text.includes(text));
  return { terms: holding(everyTerm), proteins: holding(proteins), donors: holding(donors) };
}

const COLUMNS = [
  ["Protein", (row) => row.protein.gene || row.protein.id],
  ["Term", (row) => row.term.name || row.term.id],
  ["Score", (row) => row.score, (score) => score.toFixed(3)],
  ["Precision", (row) => row.precision, percent],
  ["Bits", (row) => row.term.bits, (bits) => bits.toFixed(1)],
  ["Donor", (row) => row.donor.gene || row.donor.id],
  ["Identity", (row) => row.identity, percent],
  ["Coverage", (row) => row.coverage, percent],
];
const state = () => new URLSearchParams(location.hash.slice(1));

function remember(changes) {
  const entries = Object.entries({ ...Object.fromEntries(state()), start: "", ...changes });
  history.replaceState(null, "", `#${new URLSearchParams(entries.filter(([, value]) => value))}`);
}

function search() {
  const { filter = "", kind = "", least = "", sort, down, start } = Object.fromEntries(state());
  for (const [id, value] of Object.entries({ filter, kind, least })) {
    if (element(id).value !== value) element(id).value = value;
  }
  matches = rows.filter((row) => (!kind || row.term.namespace === kind) && row.score >= Number(least));
  if (filter.trim()) {
    const found = wanted(filter.trim().toLowerCase());
    const chosen = new Set(Object.values(found).flat());
    const below = [...terms.values()].filter((term) => [...above(term)].some((other) => chosen.has(other)));
    for (const term of below) chosen.add(term);
    matches = matches.filter((row) => chosen.has(row.term) || chosen.has(row.protein) || chosen.has(row.donor));
  }
  if (COLUMNS[sort]) sortRows(matches, COLUMNS[sort][1], Boolean(down));
  markSorted(element("calls"), sort, down);
  element("found").textContent = `in ${plural(new Set(matches.map((row) => row.protein)).size, "protein")}`;
  show(Number(start) || 0);
}

// A name, over an id that links to its database where that is known.
function addNamed(line, title, id, detail) {
  const cell = add(line, "td", "", "long");
  add(cell, "span", title);
  const small = add(cell, "small");
  const start = links.find(([form]) => new RegExp(`^(?:${form})$`).test(id))?.[1];
  const label = add(small, start ? "a" : "span", id, "id");
  if (start) label.href = start + id;
  small.append(detail && id ? `, ${detail}` : detail);
}

function show(start) {
  const body = element("calls").tBodies[0];
  const turn = (to) => {
    remember({ start: to });
    show(to);
  };
  body.replaceChildren();
  let previous = null;
  for (const row of pageOf(matches, start, PAGE, turn)) {
    const { protein, term, donor, status } = row;
    const line = body.insertRow();
    const repeated = protein === previous;
    line.className = repeated ? "" : "first";
    previous = protein;
    const namespace = term.namespace.replaceAll("_", " ") + (status === "known" ? ", known" : "");
    const names = {
      Protein: repeated ? ["", "", ""] : [protein.gene, protein.id, protein.name],
      Term: [term.name, term.id, namespace],
      Donor: [donor.gene, donor.id, donor.name],
    };
    for (const [heading, value, format] of COLUMNS) {
      if (format) add(line, "td", value(row) === null ? "" : format(value(row)), "number");
      else addNamed(line, ...names[heading]);
    }
  }
}

// Every row that matches, as TSV. Text that a spreadsheet would run gets a leading apostrophe.
function download() {
  const cell = (value) => {
    const text = String(value ?? "").replace(/\s/g, " ").replace(/^'*\s*[=+\-@]/, "'$&");
    return text.includes('"') ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const header = "protein term name namespace score donor identity coverage evalue precision " +
    "information_content status gene protein_name donor_gene donor_name";
  const lines = matches.map(({ protein, term, donor, ...row }) => [
    protein.id, term.id, term.name, term === noTerm ? "" : term.namespace, row.score, donor.id, row.identity, row.coverage,
    row.evalue, row.precision, term.bits, row.status, protein.gene, protein.name, donor.gene, donor.name,
  ]);
  const text = [header.split(" "), ...lines].map((line) => `${line.map(cell).join("\t")}\n`);
  const href = URL.createObjectURL(new Blob(text, { type: "text/tab-separated-values" }));
  Object.assign(document.createElement("a"), { href, download: "calls.tsv" }).click();
}

const uncalled = rows.filter((row) => row.term === noTerm).length;
const namespaces = [...new Set(rows.map((row) => row.term.namespace))].filter((name) => name !== NO_CALL).sort();
namespaces.forEach(summarise);
for (const name of [...namespaces, NO_CALL]) add(element("kind"), "option", name.replaceAll("_", " ")).value = name;
element("summary").textContent =
  `${plural(proteins.length, "protein")} with ${plural(rows.length - uncalled, "call")}; ${count(uncalled)} with none.`;
COLUMNS.forEach(([heading, , format], column) => addHeading(element("calls"), heading, Boolean(format), (down) => {
  remember({ sort: String(column), down: down && "1" });
  search();
}));
for (const id of FIELDS) {
  element(id).oninput = () => {
    remember({ [id]: element(id).value });
    search();
  };
}
element("download").onclick = download;
// A browser refills the fields after Back, so they are set from the address once it has.
window.onpageshow = window.onpopstate = search;
