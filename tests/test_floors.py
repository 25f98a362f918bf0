"""Imports only go down."""

from ontotail.launch.code import source_files
from ontotail.launch.paths import LIBRARY

FLOORS = [
    {"errors", "checksums", "limits"},
    {"ontology", "taxonomy", "formats"},
    {"dataset", "donors", "inputs", "scores", "shards", "sources"},
    {"tasks", "methods", "metrics"},
    {"prediction"},
    {"report", "launch"},
    {"cli", "api", "job", "__init__"},
]


def floor(path):
    top = path.relative_to(LIBRARY).parts[0].removesuffix(".py")
    return next(number for number, names in enumerate(FLOORS) if top in names)


def test_no_module_imports_from_a_higher_floor():
    for path in LIBRARY.rglob("*.py"):
        module = ".".join(path.relative_to(LIBRARY).with_suffix("").parts)
        assert max(map(floor, source_files(module))) == floor(path), module
