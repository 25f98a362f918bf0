"""Where the pages link an id to, by its form. A page asks for nothing until a link is followed."""

import re

from ontotail.formats.predictions import UNIPROT

LINKS = {
    r"GO:\d{7}": "https://www.ebi.ac.uk/QuickGO/term/",
    UNIPROT: "https://www.uniprot.org/uniprotkb/",
    r"[ANWXY]P_\d+(?:\.\d+)?": "https://www.ncbi.nlm.nih.gov/protein/",
}


def address(name: str) -> str:
    """Empty for an id of no known form."""
    return next((start + name for form, start in LINKS.items() if re.fullmatch(form, name)), "")
