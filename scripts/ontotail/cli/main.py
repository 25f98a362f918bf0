"""Parsing the command line, and turning failures into messages and exit codes."""

import argparse
import atexit
import gc
import importlib
import logging
import sys
from collections.abc import Callable, Sequence
from types import ModuleType

from ontotail.errors import OntotailError
from ontotail.launch.paths import step_module

COMMANDS = {
    "run": "run the workflow; takes Snakemake's arguments",
    "demo": "run the workflow on a bundled excerpt of the human data",
    "predict": "annotate a proteome, patients or a table with a saved model",
    "candidates": "rank proteins for a term",
    "explain": "draw why a protein gets its terms",
    "compare": "put several runs side by side",
    "init": "write a commented config file to start from",
}


def main(argv: Sequence[str] | None = None) -> int:
    """The `ontotail` command."""
    parser = argparse.ArgumentParser(
        prog="ontotail",
        description="Predict labels from a large ontology, above all the rare ones.",
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        commands.add_parser(name, help=purpose, add_help=False)
    args, rest = parser.parse_known_args(argv)
    if args.version:
        print("ontotail", importlib.import_module("ontotail.launch.code").VERSION)
        return 0
    if args.command is None:
        parser.error("choose a command")
    command = _load(f"cli.{args.command}")
    parser = argparse.ArgumentParser(
        prog=f"ontotail {args.command}", description=command.__doc__, allow_abbrev=False
    )
    return _guarded(lambda: command.main(parser, rest))


def step(argv: Sequence[str]) -> int:
    """One of the commands in `steps`, as a rule calls it."""
    name, *rest = argv
    command = _load(step_module(name))
    parser = argparse.ArgumentParser(prog=name, description=command.__doc__)
    command.arguments(parser)
    return _guarded(lambda: command.run(parser.parse_args(rest)))


def _load(module: str) -> ModuleType:
    """Import a command. Garbage collection among pandas' and torch's own objects is skipped, both
    now and at exit: it frees nothing, and would take a third of a short job's time.
    """
    gc.disable()
    command = importlib.import_module(f"ontotail.{module}")
    gc.freeze()
    gc.enable()
    atexit.register(gc.freeze)
    return command


class _Formatter(logging.Formatter):
    """Warnings and errors start with `ontotail:`, so `ontotail run` can find them in a log."""

    def format(self, record: logging.LogRecord) -> str:
        warns = record.levelno >= logging.WARNING
        start = "ontotail: warning:" if warns else self.formatTime(record, "%H:%M:%S")
        return f"{start} {super().format(record)}"


def _guarded(action: Callable[[], int | None]) -> int:
    """Run a command with logging set up. A fault in the input becomes a message and exit code 1."""
    handler, library = logging.StreamHandler(), logging.getLogger("ontotail")
    handler.setFormatter(_Formatter())
    library.handlers = [handler]
    library.setLevel(logging.INFO)
    try:
        return action() or 0
    except (OntotailError, OSError) as error:
        print(f"ontotail: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
