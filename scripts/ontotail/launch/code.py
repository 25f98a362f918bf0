"""Hashes of the library's code, since Snakemake does not notice an edit to an imported module."""

import ast
import hashlib
import re
import subprocess
from functools import cache
from pathlib import Path

from ontotail.launch.paths import LIBRARY, WORKFLOW

VERSION = "0.6.0"

# The library imports itself only in this form; ruff bans relative imports.
_IMPORT = re.compile(r"^\s*from ontotail([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
# Strings are matched too, so that a # in one is not taken for a comment.
_COMMENT_OR_STRING = re.compile(
    r'''#.*|"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\'|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*\''''
)


@cache
def fingerprint(*modules: str) -> str:
    """A hash of these modules (or globs of files) of the library, and of all that they import."""
    digest = hashlib.sha256()
    for path in sorted(source_files(*modules)):
        digest.update(code_only(path).encode() if path.suffix == ".py" else path.read_bytes())
    return digest.hexdigest()[:16]


@cache
def code_only(path: Path) -> str:
    """A module without its comments, docstrings and blank lines.

    Every start of Snakemake needs this for the whole library, and parsing that is 8 times slower.
    """

    def kept(found: re.Match[str]) -> str:
        text, start = found[0], found.start()
        opens_a_block = not start or source[max(start - 40, 0) : start].rstrip(" ").endswith(":\n")
        return "" if text[0] == "#" or (text.startswith('"""') and opens_a_block) else text

    source = path.read_text(encoding="utf-8")
    lines = map(str.rstrip, _COMMENT_OR_STRING.sub(kept, source).splitlines())
    return "\n".join(filter(None, lines))


def module_hash(module: str) -> str:
    """A hash of this module alone, which not even a change of layout alters."""
    code = ast.unparse(ast.parse(code_only(_file(module))))
    return hashlib.sha256(code.encode()).hexdigest()[:16]


def source_files(*modules: str) -> set[Path]:
    pending = [
        path for name in modules for path in (LIBRARY.glob(name) if "/" in name else [_file(name)])
    ]
    found: set[Path] = set()
    while pending:
        if (path := pending.pop()) not in found:
            found.add(path)
            pending += _imports(path) if path.suffix == ".py" else []
    return found


def _file(module: str) -> Path:
    return LIBRARY.joinpath(*module.split(".")).with_suffix(".py")


@cache
def _imports(path: Path) -> list[Path]:
    modules = []
    for package, names in _IMPORT.findall(path.read_text(encoding="utf-8")):
        modules += [package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))]
    return [file for module in modules if module and (file := _file(module)).is_file()]


def commit() -> str | None:
    """The commit of this clone, or the one that the wheel was built from."""
    if (recorded := WORKFLOW / "COMMIT").is_file():
        return recorded.read_text().strip()
    if not (WORKFLOW / ".git").exists():
        return None
    describe = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        return subprocess.check_output(describe, cwd=WORKFLOW, text=True).strip()
    except (OSError, subprocess.CalledProcessError):
        return None
