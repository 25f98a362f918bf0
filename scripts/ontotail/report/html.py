"""The templates of the pages. Every value is escaped."""

import re
from pathlib import Path

import jinja2

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=jinja2.select_autoescape(disabled_extensions=["md"], default=True),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
TEMPLATES.filters["count"] = "{:,}".format
TEMPLATES.filters["release"] = lambda text: re.sub(r"^.*releases/", "", text or "not stated")
TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
