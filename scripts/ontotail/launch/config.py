"""Resolving the config: defaults, the task's own, an earlier run, a preset, the user's keys."""

import difflib
import json
from collections.abc import Mapping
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
from ontotail.launch.sources import input_settings

Settings = dict[str, Any]


def resolve(user: Mapping[str, Any]) -> Settings:
    """The full, checked config."""
    defaults = yaml.safe_load((WORKFLOW / "config.yaml").read_bytes())
    layers: list[Any] = [user]
    if preset := user.get("preset"):
        if preset not in presets():
            raise OntotailError(f"preset: {preset!r} is not one of {', '.join(presets())}")
        layers.insert(0, _preset(preset))
    if earlier := user.get("reproduce"):
        layers.insert(0, read_provenance(str(earlier))["config"])
    if (task := lower(reduce(overlay, layers).get("task"))) in presets():
        layers.insert(0, _preset(str(task)))
    try:
        return Config.model_validate(reduce(overlay, layers, defaults)).model_dump()
    except ValidationError as error:
        faults = dict(_explain(fault, defaults) for fault in reversed(error.errors()))
        lines = [
            f"  {key}: {cause}" if key else f"  {cause}" for key, cause in sorted(faults.items())
        ]
        raise OntotailError("\n".join(["the config is not valid:", *lines])) from None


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
