"""Failures that the user can act on. The command line prints them with no traceback."""

from os import PathLike


class OntotailError(Exception):
    """The message names the cause."""


class InputError(OntotailError):
    """A fault in a user's file."""

    def __init__(self, path: str | PathLike[str], cause: str, line: int | None = None) -> None:
        super().__init__(f"{path}: {cause}" if line is None else f"{path}, line {line}: {cause}")
        self.cause = cause


class Diverged(OntotailError):
    """Training met a loss that is not finite."""
