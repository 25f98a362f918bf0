"""The templates of the pages. Every value is escaped."""

import re
from pathlib import Path

import jinja2

from ontotail.formats.predictions import DATABASES
from ontotail.report.names import release_name

# An id that matches one of these patterns links to its database.
LINKS = {
    r"GO:\d{7}": "https://www.ebi.ac.uk/QuickGO/term/",
    DATABASES["UniProtKB"]: "https://www.uniprot.org/uniprotkb/",
    DATABASES["RefSeq"]: "https://www.ncbi.nlm.nih.gov/protein/",
}


def address(name: str) -> str:
    """The URL for an id, or "" if it matches none of `LINKS`."""
    return next((start + name for form, start in LINKS.items() if re.fullmatch(form, name)), "")


TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=jinja2.select_autoescape(disabled_extensions=["md"], default=True),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
TEMPLATES.filters["count"] = "{:,}".format
TEMPLATES.filters["release"] = release_name
TEMPLATES.globals |= {"address": address, "links": list(LINKS.items())}
TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
