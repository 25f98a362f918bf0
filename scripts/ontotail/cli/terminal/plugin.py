"""A Snakemake logger plugin: one progress display, any warning, and a failure's cause first.

The published plugins (snakemake-logger-plugin-rich among them) restyle Snakemake's account of
each job. None reads the jobs' logs, where the epochs, the warnings and the causes are.
"""

import logging
import os
import re
import sys
import threading
import time
from datetime import timedelta
from pathlib import Path
from typing import Any

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text
from snakemake.common import NOTHING_TO_BE_DONE_MSG
from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

from ontotail.cli.terminal.jobs import Job

_POLL_SECONDS = 0.5
_QUIET_SECONDS = 60  # with no terminal, the running stages are listed after this long a silence
_MOST_STAGES = 8
# Where in the Snakefile a bad setting was noticed is of no use to the setting's author.
_WHERE_RAISED = re.compile(r'^WorkflowError.*:\n|\n  File ".*\.smk", line \d+, in <module>')
_STARTED_IN = Path.cwd()


def register() -> list[str]:
    """Makes the plugin known to Snakemake, and returns the arguments that select it."""
    name = "snakemake_logger_plugin_ontotail"
    LoggerPluginRegistry().register_plugin(name, sys.modules[__name__])
    return ["--logger", "ontotail"]


class LogHandler(LogHandlerBase):
    writes_to_file = needs_rulegraph = False
    has_filter = has_formatter = True

    @property
    def writes_to_stream(self) -> bool:
        """With --dry-run, --quiet and the like, Snakemake's own output is shown instead."""
        asked = self.common_settings
        return not (asked.dryrun or asked.quiet or asked.printshellcmds or asked.debug_dag)

    def __post_init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._live = Live(console=self._console, auto_refresh=False, transient=True)
        self._folder = Path.cwd()
        self._running: dict[int, Job] = {}
        self._said: set[str] = set()
        self._errors: list[str] = []  # Snakemake's own, since the last failed job
        self._done = self._total = 0
        self._complete = self._failed = False
        self._started = self._last_line = time.monotonic()
        self._closing = threading.Event()
        if self.writes_to_stream:
            _mute_jobs()
            threading.Thread(target=self._follow, daemon=True).start()

    def emit(self, record: Any) -> None:
        if not self.writes_to_stream:
            return
        match getattr(record, "event", None):
            case LogEvent.WORKFLOW_STARTED:
                self._folder = Path(record.cwd)
            case LogEvent.RUN_INFO:
                self._total = record.stats["total"]
                if self._console.is_interactive:
                    self._live.start()
            case LogEvent.PROGRESS:
                self._done, self._total = record.done, record.total
            case LogEvent.JOB_INFO:
                self._begin(record)
            case LogEvent.JOB_FINISHED if record.job_id in self._running:
                job = self._running.pop(record.job_id)
                self._say_once(*job.news(), *job.data_set())
            case LogEvent.JOB_ERROR if record.jobid in self._running:
                self._fail(self._running.pop(record.jobid), record.rule_msg)
            case LogEvent.JOB_ERROR:
                pass  # Snakemake reports a failure a second time as it exits
            case _ if record.levelno >= logging.ERROR:
                self._errors.append(_WHERE_RAISED.sub("", record.getMessage()).strip())
            case _ if record.levelno >= logging.WARNING:
                self._say_once(f"warning: {record.getMessage()}")
            case _ if record.getMessage() == NOTHING_TO_BE_DONE_MSG:
                self._complete = True
                self._say_once("Everything is up to date.")
            case _ if record.getMessage().startswith(
                ("Creating conda", "Unlock", "Report created")
            ):
                self._say_once(record.getMessage())

    def close(self) -> None:
        """Snakemake calls this once it has finished, and `logging` again at exit."""
        with self.lock:  # type: ignore[union-attr]
            if self._closing.is_set():
                return
            self._closing.set()
            self._live.stop()
        if self._errors and not self._failed:
            self._say_once(f"ontotail: error: {self._errors[0]}", *self._errors[1:])
        elif self._complete and not self._failed:
            from ontotail.cli.terminal.ending import ending

            print("\n".join(ending(self._folder / "results", _STARTED_IN)), flush=True)
        elif self._total and self._done == self._total:
            self._say_once(f"{self._progress()}  Done")
        super().close()

    def _begin(self, record: Any) -> None:
        if record.rule_name == "all":
            self._complete = True
            return
        logs, outputs = ([self._folder / x for x in names] for names in (record.log, record.output))
        job = self._running[record.jobid] = Job(record.rule_name, record.wildcards, logs, outputs)
        if not self._console.is_interactive and job.stage not in self._said:
            self._said.add(job.stage)
            self._say_once(f"{self._progress()}  {job.stage}")

    def _fail(self, job: Job, executor_message: str | None) -> None:
        self._failed = True
        self._say_once(*job.news())
        if not (cause := job.error()):
            # Snakemake's own message repeats the whole command; only its exit status is useful.
            own = "\n".join(self._errors)
            if status := re.search(r"(?:returned non-zero exit status|died with) (.+)\.", own):
                killed = status[1] == "137" or "SIGKILL" in status[1]
                own = "it was killed, often a sign of too little memory" if killed else ""
            cause = "\n".join(filter(None, [own, executor_message, job.tail()])) or "no message"
        self._errors.clear()
        self._say_once(f"ontotail: error: {cause}")
        logs = ", ".join(map(str, job.logs))
        self._say_once(f"{job.stage} failed (rule {job.rule}). Its log: {logs}")

    def _follow(self) -> None:
        while not self._closing.wait(_POLL_SECONDS):
            with self.lock:  # type: ignore[union-attr]
                for job in self._running.values():
                    self._say_once(*job.news())
                if self._live.is_started:
                    self._live.update(self._display(), refresh=True)
                elif time.monotonic() > self._last_line + _QUIET_SECONDS:
                    self._say_once(*(f"{self._progress()}  {line}" for line in self._stages()))

    def _stages(self) -> list[str]:
        """A line for each stage that is running, with the latest news of one of its jobs."""
        stages: dict[str, list[Job]] = {}
        for job in self._running.values():
            stages.setdefault(job.stage, []).append(job)
        return [
            stage
            + (f" ({len(jobs)} jobs)" if len(jobs) > 1 else "")
            + (f": {_without_model(jobs[0])}" if jobs[0].latest else "")
            for stage, jobs in list(stages.items())[:_MOST_STAGES]
        ]

    def _progress(self) -> str:
        elapsed = timedelta(seconds=round(time.monotonic() - self._started))
        return f"{elapsed}  {self._done:{len(str(self._total))}}/{self._total} jobs"

    def _display(self) -> Group:
        bar = Table.grid(padding=(0, 2))
        bar.add_row(ProgressBar(self._total, self._done, width=30), self._progress())
        lines = (Text(f"  {line}", no_wrap=True, overflow="ellipsis") for line in self._stages())
        return Group(bar, *lines)

    def _say_once(self, *lines: str) -> None:
        """Print the lines not yet printed, since shards, seeds and retries log the same ones."""
        for line in lines:
            if line not in self._said:
                self._said.add(line)
                self._last_line = time.monotonic()
                colour = {"ontotail": "red", "warning": "yellow"}.get(line.partition(":")[0])
                self._console.print(line, style=colour, soft_wrap=True)


def _without_model(job: Job) -> str:
    """The job's latest log line, without the model and seed that its stage's name gives."""
    return re.sub(r"^\w+, seed \d+, ", "", job.latest)


def _mute_jobs() -> None:
    """Discard the jobs' standard output, to which each copies its log.

    What Snakemake itself prints there, as for --dag, still gets through.
    """
    import snakemake.shell  # noqa: F401  (it stores the present sys.stdout for the jobs)

    sys.stdout.flush()
    sys.stdout = os.fdopen(os.dup(1), "w", buffering=1)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
