"""The templates of the pages. Every value is escaped."""

from pathlib import Path

import jinja2

from ontotail.report.links import LINKS, address
from ontotail.report.names import release_name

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
