"""The methods of a run, and all that decides each one's result given its input files."""

from collections.abc import Mapping
from typing import Any

from ontotail.launch.code import fingerprint
from ontotail.launch.inputs import InputFiles
from ontotail.launch.paths import step_module
from ontotail.methods.registry import BY_TASK, Method

Config = Mapping[str, Any]


def methods(config: Config) -> dict[str, Method]:
    """The registry, and one method for each file of external scores."""
    return BY_TASK[config["task"]] | {
        name: Method("external.External", name, settings=("data.min_match",))
        for name in config["external"]
    }


def job(config: Config, inputs: InputFiles, model: str, seed: int) -> dict[str, Any]:
    method = methods(config)[model]
    settings = {"file": inputs.file(f"scores-{model}")} if model in config["external"] else {}
    for section, _, key in (name.partition(".") for name in method.settings):
        settings |= {key: config[section][key]} if key else config[section]
    if method.network:
        settings |= config["train"] | network_settings(config, model)
        if config["grid"]["enabled"]:  # the grid decides these
            settings = {key: value for key, value in settings.items() if key not in config["grid"]}
    code = fingerprint(step_module("fit"), method.module)
    return {
        "model": model,
        "predictor": method.predictor,
        "inputs": method.inputs,
        "own_settings": config["methods"].get(model, {}),
        "seed": seed,
        "settings": settings,
        "code": code,
        "refit": config["evaluate"]["refit"],
    }


def network_settings(config: Config, model: str) -> dict[str, Any]:
    if (section := methods(config)[model].network) != "mlp":
        return dict(config[str(section)][model])
    shared = {key: value for key, value in config["mlp"].items() if key != "each"}
    own = config["mlp"]["each"].get(model, {})
    return shared | {key: value for key, value in own.items() if value is not None}
