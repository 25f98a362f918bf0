"""Keeping under results/ only what belongs to the current inputs and settings.

Each output has a signature: a hash of its rule's command and parameters, which include the
checksums of the user's files, and of the signatures of its inputs. The ledger holds the signature
that each output was made under. It lies in results/, so unlike .snakemake/ it is copied with them.
Before a run, an output whose signature is no longer the same is moved to results.stale/.
"""

import hashlib
import inspect
import json
import os
import shutil
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

RESULTS, STALE = Path("results"), Path("results.stale")
_LEDGER = RESULTS / ".outputs.json"

Signature = Callable[[str], str | None]  # of an output's path; None if no rule makes it now


class _Wildcards(dict[str, str]):
    __getattr__ = dict.__getitem__


def signatures(rules: Collection[Any]) -> Signature:
    """The function that gives an output's signature under these Snakemake `rules`."""

    @cache
    def of_job(rule: Any, wildcards: tuple[tuple[str, str], ...]) -> str | None:
        try:
            inputs = rule.expand_input(dict(wildcards))[0]
            params = [_evaluated(param, _Wildcards(wildcards)) for param in rule.params]
        except Exception:  # this model, seed or trial is no longer in the config
            return None
        made = [(str(file), None if file.is_ancient else of_file(str(file))) for file in inputs]
        described = json.dumps([rule.shellcmd, wildcards, params, made], default=str)
        return hashlib.sha256(described.encode()).hexdigest()[:16]

    @cache
    def of_file(path: str) -> str | None:
        makers = (rule for rule in rules if rule.is_producer(path))
        jobs = (of_job(rule, tuple(sorted(rule.get_wildcards(path).items()))) for rule in makers)
        return next(filter(None, jobs), None)

    return of_file


def _evaluated(param: object, wildcards: _Wildcards) -> object:
    """A param's value. As in Snakemake, one that depends on more than wildcards is ignored."""
    if not callable(param):
        return param
    return param(wildcards) if len(inspect.signature(param).parameters) == 1 else None


def stale_outputs(signature: Signature, inputs: Iterable[str], within: Path = RESULTS) -> list[str]:
    """The outputs `within` a folder whose signature has changed. The run's `inputs` are spared."""
    if (ledger := _read_ledger()) is None:  # made by 0.3.0, so any rule's output may be stale
        found = (path.as_posix() for path in RESULTS.rglob("*"))
        ledger = {path: "" for path in found if signature(path)}
    needed = [Path(path).resolve() for path in inputs]
    return [
        path
        for path, made_under in ledger.items()
        if os.path.lexists(path)
        and Path(path).is_relative_to(within)
        and signature(path) != made_under
        and not (_is_download(path) and not (made_under and signature(_record_of(path))))
        and not any(file.is_relative_to(Path(path).resolve()) for file in needed)
    ]


def _is_download(path: str) -> bool:
    """A download stays until another takes its place, since the release may be gone by then."""
    return Path(path).parent == RESULTS / "inputs" and Path(path).with_suffix(".download").exists()


def _record_of(path: str) -> str:
    return Path(path).with_suffix(".json").as_posix()


def set_aside(paths: Iterable[str]) -> None:
    for path in map(Path, paths):
        if os.path.lexists(path):  # it may have gone with its folder
            _remove(target := STALE / path.relative_to(RESULTS))
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, target)
            _remove_empty_folders(path.parent)


def record(outputs: Iterable[str], signature: Signature) -> None:
    """Note the signatures before any job starts, so that the ledger survives a killed run."""
    ledger = (_read_ledger() or {}) | {path: signature(path) for path in outputs}
    RESULTS.mkdir(exist_ok=True)
    scratch = _LEDGER.with_suffix(f".{os.getpid()}")
    scratch.write_text(json.dumps(ledger, indent=0, sort_keys=True), encoding="utf-8")
    scratch.replace(_LEDGER)


def discard_replaced() -> None:
    """After a run, results.stale/ keeps only what was not made again."""
    for path in map(Path, _read_ledger() or ()):
        if path.exists() and os.path.lexists(old := STALE / path.relative_to(RESULTS)):
            _remove(old)
            _remove_empty_folders(old.parent)


def _read_ledger() -> dict[str, str | None] | None:
    try:
        ledger = json.loads(_LEDGER.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    # A copied folder may be anyone's, so its ledger must not reach outside results/.
    inside = (x for x in ledger if RESULTS in Path(x).parents and ".." not in Path(x).parts)
    return {path: ledger[path] for path in inside}


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _remove_empty_folders(folder: Path) -> None:
    with suppress(OSError):
        os.removedirs(folder)
