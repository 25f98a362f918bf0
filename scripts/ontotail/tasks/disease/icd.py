"""The trees of ICD-9-CM and ICD-10-CM (NCHS and CMS), bundled or from an ICD-10-CM release.

A tree is a table by undotted code: parent, level, billable and name. The bundled ICD-10-CM tree is
`read_tabular` of the release of April 2026.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd

from ontotail.errors import InputError
from ontotail.formats.files import open_text
from ontotail.tasks.disease.codes import ICD9, ICD10, ROOT

TITLES = {ICD9: "ICD-9-CM", ICD10: "ICD-10-CM"}
LEVELS = ["root", "chapter", "section", "category", "subcategory", "subclassification", "extension"]

# A note under S06 rules these out: after a fatal injury there is no later encounter or sequela.
_RULED_OUT = re.compile(r"S06..[78][DS]")

Node = tuple[str, str | None, str, int, str]


@cache
def tree(revision: str) -> pd.DataFrame:
    path = Path(__file__).with_name(f"{revision.lower()}.tsv.gz")
    return pd.read_csv(path, sep="\t", dtype={"code": str, "parent": str}, index_col="code")


@cache
def codes_of(revision: str) -> frozenset[str]:
    return frozenset(tree(revision).index.to_numpy())


def prefixes(code: str) -> Iterator[str]:
    """The code, and then ever shorter prefixes of it, down to its category."""
    return (code[:length] for length in range(len(code), 2, -1))


def read_tabular(path: Path) -> pd.DataFrame:
    """The tree in a release's tabular list, such as icd10cm_tabular_2026.xml."""
    try:
        with open_text(path) as text:
            release = ElementTree.parse(text).getroot()
    except ElementTree.ParseError as error:
        raise InputError(path, "is not well-formed XML", error.position[0]) from None
    nodes: list[Node] = [(ROOT, None, "root", 0, "ICD-10-CM diagnoses")]
    for chapter in release.findall("chapter"):
        title, span = _title_and_span(chapter)
        nodes.append((span, ROOT, "chapter", 0, title))
        # Sections that only group other sections hold no code, and are left out.
        for section in chapter.findall("section[diag]"):
            title, block = _title_and_span(section)
            if block != span:
                nodes.append((block, span, "section", 0, title))
            for category in section.findall("diag"):
                nodes += _codes_below(category, block, {})
    table = pd.DataFrame(nodes, columns=["code", "parent", "level", "billable", "name"])
    if release.tag != "ICD10CM.tabular" or not table["billable"].any():
        raise InputError(path, "is XML, but not the tabular list of an ICD-10-CM release")
    return table.drop_duplicates("code").set_index("code")


def _title_and_span(element: ElementTree.Element) -> tuple[str, str]:
    """From `Neoplasms (C00-D49)`. A section of one category, B20, becomes B20-B20."""
    title, _, span = element.findtext("desc", "").strip().rstrip(")").rpartition("(")
    ends = element.get("id", span).split("-")
    return title.strip(), f"{ends[0]}-{ends[-1]}"


def _codes_below(
    element: ElementTree.Element, parent: str, extensions: Mapping[str, str]
) -> Iterator[Node]:
    """A code and its descendants. The nearest definition of seventh characters applies."""
    code, name = element.findtext("name", "").replace(".", ""), element.findtext("desc", "")
    own = element.findall("sevenChrDef/extension")
    extensions = {each.get("char", ""): each.text or "" for each in own} or extensions
    children = element.findall("diag")
    level = LEVELS[6 if len(code) == 7 else min(len(code), 5)]
    yield code, parent, level, int(not children and not extensions), name
    for child in children:
        yield from _codes_below(child, code, extensions)
    for character, meaning in () if children else extensions.items():
        if not _RULED_OUT.fullmatch(full := code.ljust(6, "X") + character):
            yield full, code, "extension", 1, f"{name}, {meaning}"
