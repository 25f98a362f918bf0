"""The methods of a run, and all that decides each one's result given its input files."""

from collections.abc import Mapping
from itertools import product
from typing import Any

from ontotail.launch.code import fingerprint
from ontotail.launch.inputs import Inputs
from ontotail.methods.registry import METHODS, Method

Config = Mapping[str, Any]


def methods(config: Config) -> dict[str, Method]:
    """The registry, and one method for each file of external scores."""
    return METHODS | {name: Method("external", name) for name in config["external"]}


def trials(config: Config, model: str) -> dict[str, dict[str, float]]:
    """The grid's combinations for a network, named by value, so that a wider grid keeps them."""
    axes = {name: config["grid"][name] for name in _network_settings(config, model)}
    combinations = (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))
    return {"_".join(f"{name[0]}{value}" for name, value in c.items()): c for c in combinations}


def job(config: Config, inputs: Inputs, model: str, seed: int, trial: str | None) -> dict[str, Any]:
    method = methods(config)[model]
    settings = {}
    if method.module in ("best_hit", "cnn"):
        settings["neighbour_evalue"] = config["search"]["neighbour_evalue"]
    if method.module == "external":
        settings["file"] = inputs.file(f"scores-{model}")
    if method.network:
        settings |= config["train"]
        if trial:
            settings |= trials(config, model)[trial]
        elif not config["grid"]["enabled"]:
            settings |= _network_settings(config, model)
    code = fingerprint("cli.steps.fit", f"methods.{method.module}")
    return {
        "model": model,
        "module": method.module,
        "seed": seed,
        "settings": settings,
        "code": code,
    }


def _network_settings(config: Config, model: str) -> dict[str, float]:
    return dict(config["cnn"][model] if METHODS[model].network == "cnn" else config["mlp"])
