"""Where the library and the workflow's own files lie, in a clone or in an installed wheel."""

from pathlib import Path

LIBRARY = Path(__file__).resolve().parents[1]
WORKFLOW = LIBRARY / "workflow" if (LIBRARY / "workflow").is_dir() else LIBRARY.parents[1]


def presets() -> list[str]:
    return sorted(path.stem for path in (WORKFLOW / "presets").glob("*.yaml"))


def step_module(name: str) -> str:
    """The module of the step that rules call `name`, in whichever group it lies."""
    path = next((LIBRARY / "cli" / "steps").rglob(f"{name}.py"))
    return ".".join(path.relative_to(LIBRARY).with_suffix("").parts)
