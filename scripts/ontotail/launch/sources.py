"""The settings that name input files."""

from collections.abc import Mapping
from typing import Any

from ontotail.launch.tasks import ARFF_FILES, PROTEIN_FILES, TABLE_FILES, TASKS


def input_settings(config: Mapping[str, Any]) -> dict[str, tuple[str, Any, Any]]:
    """For each kind of input file, the section that names it, by name and itself, and the key."""
    if "events" in TASKS[config["task"]].data:
        listed = config["data"]["hierarchies"]
        return {
            **{kind: ("data", config["data"], kind) for kind in ("events", "index_dates")},
            "split": ("split", config["split"], "file"),
            **{f"hierarchy{n + 1}": ("data.hierarchies", listed, n) for n in range(len(listed))},
        }
    data, external, predict = config["data"], config["external"], config.get("predict", {})
    proteomes, inferred = predict.get("proteomes", {}), data.get("inferred") or {}
    kinds: tuple[str, ...] = PROTEIN_FILES
    if "features" in TASKS[config["task"]].data:
        kinds = ARFF_FILES if data["train"] else TABLE_FILES
    return {
        **{kind: ("data", data, kind) for kind in kinds},
        **{
            f"reference{number}-{kind}": ("data.references", reference, kind)
            for number, reference in enumerate(data.get("references", ()), 1)
            for kind in ("sequences", "annotations")
        },
        **{
            kind: ("data", data, kind) for kind in ("taxonomy", "taxon_constraints") if kind in data
        },
        **{f"inferred-{key}": ("data.inferred", inferred, key) for key in inferred},
        "split": ("split", config["split"], "file"),
        **{f"scores-{name}": ("external", external, name) for name in external},
        **{f"proteome-{name}": ("predict.proteomes", proteomes, name) for name in proteomes},
        "proteome_embeddings": ("predict", predict, "embeddings"),
    }
