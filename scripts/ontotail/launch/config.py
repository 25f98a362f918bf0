"""Resolving the config: defaults, the task's own, an earlier run, a preset, the user's keys."""

import difflib
import json
from collections.abc import Iterable, Mapping
from functools import reduce
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from ontotail.errors import InputError, OntotailError
from ontotail.launch.fields import lower
from ontotail.launch.paths import WORKFLOW, presets
from ontotail.launch.schema import Config
from ontotail.launch.tasks import input_settings

Settings = dict[str, Any]

_ROLES = (  # of the columns that data.columns can name
    *("id", "term", "evidence", "qualifier", "value", "negated", "citation", "date", "taxon"),
    *("ignore", "split", "patient", "vocabulary", "code"),
)


def resolve(user: Mapping[str, Any]) -> Settings:
    """The full, checked config. Later layers win: defaults, task, earlier run, preset, user."""
    defaults = yaml.safe_load((WORKFLOW / "config.yaml").read_bytes())
    user = _with_nulls(user)
    layers: list[Any] = [user]
    if preset := user.get("preset"):
        if preset not in presets():
            raise OntotailError(f"preset: {preset!r} is not one of {', '.join(presets())}")
        layers.insert(0, _preset(preset))
    if earlier := user.get("reproduce"):
        layers.insert(0, read_provenance(str(earlier))["config"])
    if (task := lower(reduce(overlay, layers).get("task"))) in presets():
        layers.insert(0, _preset(str(task)))
    merged = reduce(_overlay_layer, layers, defaults)
    if not any(_chooses_split(layer) for layer in layers):
        merged = overlay(merged, _split_of_meds(merged["data"]))
    try:
        config = Config.model_validate(merged).model_dump()
    except ValidationError as error:
        faults = dict(_explain(fault, defaults) for fault in reversed(error.errors()))
        lines = [
            f"  {key}: {cause}" if key else f"  {cause}" for key, cause in sorted(faults.items())
        ]
        raise OntotailError("\n".join(["the config is not valid:", *lines])) from None
    if unknown := set(config["data"]["columns"] or ()) - set(_ROLES):
        raise OntotailError(f"data.columns: {min(unknown)} is not one of {', '.join(_ROLES)}")
    return config


def refuse_repeated_keys(paths: Iterable[Path]) -> None:
    """YAML parsers keep the last of a repeated key, so the first would be ignored in silence."""
    for path in paths:
        try:
            pending = [yaml.compose(Path(path).read_bytes())]
        except (OSError, yaml.YAMLError):  # Snakemake has read it, as JSON or from a pipe
            continue
        visited = set()  # an alias leads to a node again
        while pending:
            if id(node := pending.pop()) in visited:
                continue
            visited.add(id(node))
            if isinstance(node, yaml.SequenceNode):
                pending += node.value
            elif isinstance(node, yaml.MappingNode):
                lines: dict[str, int] = {}
                for key, value in node.value:
                    line, name = key.start_mark.line + 1, str(key.value)
                    if name in lines:
                        cause = f"{name} was already set on line {lines[name]}; merge the two"
                        raise InputError(path, cause, line)
                    lines[name] = line
                    pending.append(value)


def _with_nulls(settings: Any) -> Any:
    """Turn the text "null" into None, since `--config split.file=null` arrives as text."""
    if isinstance(settings, Mapping):
        return {key: _with_nulls(value) for key, value in settings.items()}
    return None if settings in ("null", "~") else settings


def _overlay_layer(base: Settings, layer: Settings) -> Settings:
    """A setting for all networks also overrides what a lower layer says under `mlp.each`."""
    shared, lower_mlp = layer.get("mlp"), base["mlp"]
    if isinstance(shared, Mapping) and isinstance(lower_mlp, Mapping):
        each = {
            model: {key: value for key, value in (own or {}).items() if key not in shared}
            for model, own in lower_mlp["each"].items()
        }
        base = base | {"mlp": {**lower_mlp, "each": each}}
    return overlay(base, layer)


def _chooses_split(layer: Settings) -> bool:
    split = layer.get("split")
    return isinstance(split, Mapping) and bool(split.get("method") or split.get("file"))


def _split_of_meds(data: object) -> Settings:
    """If data.events is a MEDS folder, use its split, so that results compare with other work."""
    events = data.get("events") if isinstance(data, Mapping) else None
    file = Path(str(events)).expanduser() / "metadata" / "subject_splits.parquet"
    return {"split": {"method": "file", "file": str(file)}} if events and file.is_file() else {}


def _preset(name: str) -> Settings:
    return dict(yaml.safe_load((WORKFLOW / "presets" / f"{name}.yaml").read_bytes()))


def overlay(base: Mapping[str, Any], top: Mapping[str, Any]) -> Settings:
    """`top` over `base`, key by key. A section with nothing under it changes nothing."""
    merged = dict(base)
    for key, value in top.items():
        if isinstance(base.get(key), Mapping) and (value is None or isinstance(value, Mapping)):
            value = overlay(base[key], value or {})
        merged[key] = value
    return merged


def read_provenance(name: str) -> Settings:
    """An earlier run's `config`, with its local files by absolute path, and its `checksums`."""
    path = Path(name).expanduser()
    if path.resolve().is_relative_to(Path("results").resolve()):
        raise InputError(path, "would be overwritten by this run; choose another --directory")
    try:
        recorded = json.loads(path.read_bytes())
        config = recorded["config"] | {"preset": None}  # its settings are in the config already
        if recorded["format"] > 2:
            raise InputError(path, f"needs ontotail {recorded['version']} or newer")
        if recorded["format"] == 1:  # these were the only choices then
            config = overlay({"grid": {"method": "full"}, "two_stage": {"output": "map"}}, config)
        for kind, entry in recorded["inputs"].items():
            if entry.get("local"):
                _, section, key = input_settings(config)[kind]
                section[key] = entry["source"]
        checksums = {kind: entry["sha256"] for kind, entry in recorded["inputs"].items()}
        return {"config": config, "checksums": checksums}
    except OSError as error:
        raise InputError(path.absolute(), f"cannot be read ({error.strerror})") from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(path, "is not a provenance.json of ontotail") from error


def _explain(fault: ErrorDetails, defaults: Settings) -> tuple[str, str]:
    """The dotted key at fault, and what is wrong with it."""
    keys: list[str] = []
    section: Any = defaults
    for part in fault["loc"]:
        if not isinstance(section, dict) or not section:
            break
        keys.append(str(part))
        if part not in section:
            near = difflib.get_close_matches(str(part).lower(), section, n=1)
            hint = (
                f"did you mean {near[0]}?" if near else f"the settings here: {', '.join(section)}"
            )
            return ".".join(keys), f"no such setting; {hint}"
        section = section[part]
    cause = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "extra_forbidden":
        return ".".join(keys), f"no such setting as {fault['loc'][-1]}"
    if fault["type"] == "model_type" and section:
        cause = f"must be a section with keys among {', '.join(section)}"
    if not isinstance(fault["input"], dict) and "@" not in str(fault["input"]):
        cause += f" (found {fault['input']!r})"
    return ".".join(keys), cause
