"""Recognising terms and ids, however a table spells them."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from ontotail.formats.fasta import accession
from ontotail.formats.layout import plain_header
from ontotail.ontology import Ontology

MISSING = ("", "?", ".", "-", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n")
YES = ("1", "1.0", "true", "t", "yes", "y", "x", "present", "positive")
NO = ("0", "0.0", "-1", "false", "f", "no", "n", "absent", "negative")

ID_HEADERS = (
    *("sample", "sampleid", "instance", "patient", "patientid", "subjectid", "personid"),
    *("gene", "geneid", "protein", "proteinid", "accession", "entry", "entryid", "query"),
)
TERM_HEADERS = (
    *("terms", "termid", "label", "labels", "class", "classes"),
    *("go", "gos", "goid", "goterm", "geneontologyids", "hpo", "hpoid", "doid"),
)


class TermFinder:
    """Finds an ontology's ids, those in use and those retired, in cells and in headers."""

    def __init__(self, ontology: Ontology, retired: Mapping[str, str | None]) -> None:
        live = ontology.terms.index.tolist()
        self._names = ontology.terms["name"]
        self.namespaces = dict(zip(live, ontology.terms["namespace"].tolist(), strict=True))
        self.current = {**retired, **dict(zip(live, live, strict=True))}
        # Letter case matters only where two ids differ in nothing else.
        self._spelled = {x.upper(): x for x in self.current} | {x: x for x in self.current}
        parts = [term.split(":", 1) for term in self.current if ":" in term]
        prefixes = Counter(prefix for prefix, _ in parts)
        self._pattern, self._usual = None, ("", 0)
        if 2 * len(parts) > len(self.current):
            digits = all(local.isdigit() for _, local in parts)
            local = r"[:_. ]? ?(\d+)" if digits else r"[:_](\w+(?:\.[\w-]+)*)"
            names = "|".join(map(re.escape, prefixes))
            self._pattern = re.compile(rf"(?<![A-Za-z\d])({names}){local}", re.IGNORECASE)
            usual = prefixes.most_common(1)[0][0]
            self._usual = usual, digits * min(len(x) for prefix, x in parts if prefix == usual)

    def in_cell(self, text: str, bare: bool = False) -> list[str]:
        """The terms in a cell, spelled as in the ontology. Unknown ones are returned as typed.

        With `bare`, an id may lack its prefix: PANNZER writes GO:0005515 as 0005515.
        """
        if term := self._known(text):
            return [term]
        if self._pattern and (found := self._pattern.findall(text)):
            ids = (f"{prefix}:{local}" for prefix, local in found)
            return list(dict.fromkeys(self._known(term) or term for term in ids))
        if bracketed := [
            x for x in map(self._known, re.findall(r"[\[(]([^][()]+)[])]", text)) if x
        ]:
            return bracketed
        for separator in (r"\t", r"[,;|@]", r"\s+"):  # a term's own id may hold the later ones
            if len(pieces := re.split(separator, text)) > 1:
                terms = [x for piece in pieces for x in self.in_cell(piece.strip(" []'\""), bare)]
                return list(dict.fromkeys(terms))
        if text.lower() in MISSING:
            return []
        # pandas writes 2 as 2.0, and EC:1.1.1.1 may be 1.1.1.1 in the ontology.
        plain = re.sub(r"^[A-Za-z]+:(?=\d+\.)|(?<=\d)\.0$", "", text)
        prefixed = f"{self._usual[0]}:{plain.zfill(self._usual[1])}" * bare
        return [self._known(plain) or self._known(prefixed) or text]

    def holds_term(self, text: str) -> bool:
        return any(term in self.current for term in self.in_cell(text))

    def of_header(self, header: str) -> str | None:
        """The term that a column is named for: `HP:2`, R's `HP.2`, `label_HP:2`, or its name."""
        if len(terms := self.in_cell(header)) == 1 and terms[0] in self.current:
            return terms[0]
        rest = re.sub(r"^(?i:(?:terms?|labels?|class|has|is|y)[_. :=-]+)|^X(?=\d)", "", header)
        return self._known(rest) or self.named(header) or self.named(rest)

    def named(self, text: str) -> str | None:
        """The term with this id or name, ignoring case and punctuation."""
        return self._by_words.get(plain_header(text))

    @cached_property
    def _by_words(self) -> dict[str, str]:
        pairs = [*self._names.items(), *zip(self.current, self.current, strict=True)]
        words = ((plain_header(text), term) for term, text in pairs)
        return {word: term for word, term in words if word and not word.isdigit()}

    def _known(self, text: str) -> str | None:
        return self._spelled.get(text) or self._spelled.get(text.upper())


def match_ids(typed: pd.Index, known: pd.Index) -> np.ndarray:
    """The place in `known` of each of the distinct ids in `typed`, or -1.

    `sp|P12345|NAME` and `UniProtKB:P12345` are P12345. Ids that differ only by a version suffix
    match where each side has just one version, since `g1.1` and `g1.2` may be two isoforms.
    """
    places = known.get_indexer(typed)
    if (places[typed != ""] >= 0).all():
        return places
    texts = pd.Series(typed, dtype=str)
    for spelling in (_accessions, _without_database, _whole_numbers):
        texts[places < 0] = spelling(texts[places < 0])
        places[places < 0] = known.get_indexer(texts[places < 0])
    ours = _stems(texts.drop_duplicates())
    theirs = _stems(_whole_numbers(_without_database(pd.Series(known, dtype=str))))
    by_stem = pd.Series(theirs.index, theirs.array).reindex(ours.array, fill_value=-1)
    guessed = by_stem.set_axis(texts[ours.index]).reindex(texts, fill_value=-1).to_numpy()
    # OMIM:1 is not ORPHA:1.
    prefixed = typed.str.contains(":") & known.str.contains(":")[guessed]
    same = typed.str.replace(r"\.\d+$", "", regex=True) == known[guessed].str.replace(
        r"\.\d+$", "", regex=True
    )
    return np.where(places >= 0, places, np.where(prefixed & ~same, -1, guessed))


def _accessions(ids: pd.Series) -> pd.Series:
    return ids.mask(
        headers := ids.str.contains(r"[|>]"), ids[headers].str.lstrip(">").map(accession)
    )


def _without_database(ids: pd.Series) -> pd.Series:
    return ids.str.replace(r"^[A-Za-z][\w/-]*:", "", regex=True)


def _whole_numbers(ids: pd.Series) -> pd.Series:
    """pandas writes the id 7 as 7.0, and NumPy as 7.000000e+00."""
    floats = ids.str.fullmatch(r"\d+\.0+|\d\.\d{6,}e\+\d\d")
    return ids.mask(floats, ids[floats].map(lambda text: f"{float(text):.17g}"))


def _stems(ids: pd.Series) -> pd.Series:
    """The ids without their version suffix. Those that then coincide are left out."""
    stems = ids.str.replace(r"(\D.*)\.\d+$", r"\1", regex=True)
    return stems[~stems.duplicated(keep=False)]


def spread(values: pd.Index, most: int = 500) -> list[str]:
    """An even sample of the distinct `values` that are not missing."""
    sample = values[:: len(values) // most + 1].tolist()
    return [text for text in sample if text.lower() not in MISSING]
