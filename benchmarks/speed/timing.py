"""Timing a call or a command, and writing the result as a row."""

import multiprocessing
import os
import shutil
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
Row = tuple[str, str, str, str, str]


def timed(call: Callable[[], T]) -> tuple[float, T]:
    started = time.perf_counter()
    result = call()
    return time.perf_counter() - started, result


def command(*arguments: str | Path) -> tuple[float, float]:
    """Its seconds, and the peak memory of its largest process in MB."""
    started = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    _, status, usage = os.wait4(subprocess.Popen(arguments, **quiet).pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(map(str, arguments))}")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def in_a_process(call: Callable[..., None], *arguments: object) -> None:
    """So that its memory is not counted for a later command, which inherits our peak."""
    process = multiprocessing.get_context("fork").Process(target=call, args=arguments)
    process.start()
    process.join()
    if process.exitcode:
        raise SystemExit(f"failed: {arguments}")


def seconds(value: float) -> str:
    return f"{value:,.0f} s" if value >= 100 else f"{value:.3g} s"


def compared(stage: str, baseline: str, theirs: float, ours: float) -> Row:
    gain = theirs / ours
    return stage, baseline, seconds(theirs), seconds(ours), f"{gain:,.{int(gain < 100)}f}×"


def another_run(folder: Path, name: str) -> Path:
    """An empty working directory within `folder`, where the config finds the same data/."""
    shutil.rmtree(folder / name, ignore_errors=True)
    (folder / name).mkdir()
    (folder / name / "data").symlink_to(folder / "data")
    return folder / name


def workflow(folder: Path, *configs: Path) -> Sequence[str | Path]:
    """The paper's analysis with DIAMOND. Its store is its own, so no earlier run shortens it."""
    changes = "search.tool=diamond", "download.store=store"
    settings = "--configfile", *configs, "--config", *changes
    return "ontotail", "run", "--cores", "2", "--directory", folder, *settings
