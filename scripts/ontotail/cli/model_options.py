"""What `predict`, `candidates` and `explain` share: their arguments, and care for users' files."""

import argparse
import datetime
import os
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ontotail.checksums import files_in
from ontotail.errors import InputError

if TYPE_CHECKING:
    from ontotail.prediction.calls import Scored
    from ontotail.prediction.model import Model
    from ontotail.tasks.summary import Summary

_OTHER_SUFFIXES = {"txt": "tsv", "tab": "tsv", "htm": "html"}
_COMPRESSED = (".gz", ".bz2", ".xz")


def add_model_options(parser: argparse.ArgumentParser, **of_input: Any) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="results/model, or its archive, URL or Hugging Face name")
    add("input", type=Path, metavar="INPUT", **of_input)
    add("--taxon", type=positive, metavar="ID", help="the organism's NCBI taxonomy id")
    add("--fast", action="store_true", help="give up a little accuracy for speed")
    add("--cores", "-c", "--threads", type=_cores, metavar="N", help="default: all")
    add("--aligner", metavar="PROGRAM", help="diamond or blastp, or a path; default: the model's")
    add("--device", choices=["auto", "cpu", "cuda"], default="auto", help="default: %(default)s")
    add("--embeddings", type=Path, metavar="FILE", help="if the model was trained on your own")


def add_threshold_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--min-score", type=float, metavar="S", help="default: chosen on validation, by namespace")
    add("--precision", type=float, metavar="P", help="use the thresholds that gave P on validation")


def add_patient_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("for a disease model").add_argument
    add("--index-date", type=date, metavar="DATE", help="history ends before it")
    add("--index-dates", type=Path, metavar="FILE", help="a table of patient and date")
    add("--date-format", metavar="LAYOUT", help="as cohort.date_format")


def encoder_options(args: argparse.Namespace) -> dict[str, Any]:
    return {
        name: vars(args).get(name) for name in ("taxon", "index_date", "index_dates", "date_format")
    }


def date(text: str) -> str:
    return datetime.date.fromisoformat(text).isoformat()


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number from 1 up")
    return int(text)


def _cores(text: str) -> int | None:
    return None if text == "all" else positive(text)


def format_of(path: Path, formats: Collection[str], otherwise: str | None = None) -> str:
    """The one of `formats` that the file's name ends in, before any suffix of compression."""
    name = path.name.lower()
    plain = name.rpartition(".")[0] if name.endswith(_COMPRESSED) else name
    suffix = plain.replace(".per-protein.tsv", ".per-protein").rpartition(".")[2]
    form = _OTHER_SUFFIXES.get(suffix, suffix)
    if otherwise and (suffix not in formats or "." not in plain):
        return otherwise
    if form not in formats or "." not in plain:
        raise InputError(path, f"has no known suffix; end its name in .{', .'.join(formats)}")
    if plain != name and form in ("html", "parquet"):
        raise InputError(path, f"{form} is not written compressed; end the name in .{form}")
    return form


def checked_model(args: argparse.Namespace, outputs: Mapping[Path, str]) -> "Model":
    """Before any work, it makes sure that each output would replace only an earlier output."""
    if args.input and not (args.input.is_file() or args.input.is_dir()):
        raise InputError(args.input, "is no file or folder")
    if args.cores:
        os.environ["OMP_NUM_THREADS"] = str(args.cores)  # read when NumPy and torch load
    from ontotail.formats.predictions import is_ours
    from ontotail.prediction.model import Model

    given = (args.input, args.embeddings, vars(args).get("index_dates"))
    inputs = [file for path in given if path and path.exists() for file in files_in(path)]
    for path, form in outputs.items():
        folder = next(filter(Path.exists, path.absolute().parents))
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise InputError(path, "cannot be written there")
        if path.exists() and not path.is_file():
            raise InputError(path, "is not a plain file; name one to write")
        if path.exists() and any(map(path.samefile, inputs)):
            raise InputError(path, "is an input; name another file to write")
        if path.exists() and not is_ours(path, form):
            raise InputError(path, "exists, and is not an output of ontotail; name another file")
    return Model(args.model, args.aligner, args.cores, args.device, args.embeddings, args.fast)


def with_progress(blocks: Iterable["Scored"], unit: str, summary: "Summary") -> Iterator["Scored"]:
    """A bar on a terminal, and elsewhere nothing."""
    from tqdm import tqdm

    with tqdm(unit=f" {unit}", smoothing=0, leave=False, disable=None) as bar:
        for scored in blocks:
            bar.total = sum(n for *what, _, n in summary.rows if what == [unit, "read"]) or None
            bar.update(len(scored.instances))
            yield scored


def say(text: str) -> None:
    print(text, file=sys.stderr)


def say_counts(summary: "Summary") -> None:
    """What was read, skipped or assumed."""
    for item, outcome, reason, count in summary.table().query("count > 0").itertuples(index=False):
        say(f"{item} {outcome}{reason and f' ({reason})'}: {count:,}")
