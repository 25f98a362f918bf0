"""Failures that the user can act on. The command line prints them with no traceback."""

from collections.abc import Iterable
from itertools import islice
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


def check_match(
    kind: str,
    share: float,
    min_match: float,
    unmatched: tuple[str | PathLike[str], Iterable[object]],
    known: tuple[str | PathLike[str], Iterable[object]],
) -> None:
    """Stop if too small a `share` of a file's usable rows match another input.

    `kind` is what is matched, such as "ids". Each side is a file, and values to give as examples.
    """
    if share > 0 and share >= min_match:
        return
    (path, ours), (other, theirs) = (
        (file, [*map(str, islice(values, 3))] or ["none"]) for file, values in (unmatched, known)
    )
    if not share:
        raise OntotailError(
            f"{other} and {path} share no {kind}: "
            f"the first has ids like {theirs[0]}, the second like {ours[0]}"
        )
    raise InputError(
        path,
        f"only {int(share * 1000) / 10}% of its usable rows match the {kind} of {other}, which has "
        f"{', '.join(theirs)}; it has {', '.join(ours)}. To go on even so, set data.min_match: 0",
    )
