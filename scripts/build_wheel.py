"""A build hook: put the workflow's files, and the commit they are from, into the wheel."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

WORKFLOW = ("Snakefile", "config.yaml", "rules", "envs", "presets", "profiles", "example")


class WorkflowHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        shipped = {name: name for name in WORKFLOW}
        sys.path.insert(0, str(Path(self.root, "scripts")))
        from ontotail.launch.code import commit

        if built_from := commit():
            self.scratch = tempfile.TemporaryDirectory()
            record = Path(self.scratch.name, "COMMIT")
            record.write_text(built_from)
            shipped[str(record)] = record.name
        for source, name in shipped.items():
            build_data["force_include"][source] = f"ontotail/workflow/{name}"
